//! The one way in which an HTTP client is built.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use reqwest::blocking::Client;
use rustls::crypto::CryptoProvider;
use rustls::crypto::ring::kx_group;
use rustls::{ClientConfig, RootCertStore};
use url::{Host, Url};

use super::roots;
use crate::ForgeError;

/// Above the ten seconds after which GitHub ends a query itself.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(12);

/// What an address needs of its client.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub(crate) is_secure: bool,
    pub(crate) is_local: bool,
}

impl Route {
    pub(crate) fn to(url: &Url) -> Self {
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        Self { is_secure: url.scheme() == "https", is_local }
    }

    /// A client that knows no token and follows no redirect.
    pub(crate) fn client(self) -> Result<Client, ForgeError> {
        let mut builder = Client::builder()
            .user_agent(concat!("drover/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .tls_backend_preconfigured(
                self.tls().map_err(|it| ForgeError::Unreachable(it.to_string()))?,
            )
            .timeout(REQUEST_TIMEOUT);
        if self.is_local {
            builder = builder.no_proxy();
        }
        builder.build().map_err(|error| ForgeError::Unreachable(root_cause(&error)))
    }

    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but AWS-LC costs each process 40 ms"
    )]
    fn tls(self) -> Result<ClientConfig, rustls::Error> {
        // The first is offered at once. Servers prefer it, and it takes a twentieth of P-384's work.
        let kx_groups = vec![kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
        let provider =
            Arc::new(CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() });
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?;
        // Loading the system's roots takes milliseconds.
        let builder = match self.is_secure {
            true => builder.dangerous().with_custom_certificate_verifier(roots::verifier(provider)),
            false => builder.with_root_certificates(RootCertStore::empty()),
        };
        Ok(builder.with_no_client_auth())
    }
}

/// reqwest's own message hides the reason, such as an unknown certificate issuer.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
