//! The system's root certificates, of which most connections need only the bundle.
//!
//! Linux keeps each root three times over, in some 300 files. Reading them all would be a quarter of
//! a short command's work.

use std::sync::{Arc, OnceLock};

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// Accepts what the platform's verifier accepts.
pub(super) fn verifier(
    provider: Arc<CryptoProvider>,
) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    Ok(match bundle(&provider) {
        Some(bundle) => Arc::new(BundleFirst { bundle, all: OnceLock::new(), provider }),
        None => Arc::new(Verifier::new(provider)?),
    })
}

/// `None` where the platform would not read the bundle.
fn bundle(provider: &Arc<CryptoProvider>) -> Option<Arc<WebPkiServerVerifier>> {
    let named = ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(std::env::var_os);
    let path = match named {
        _ if !cfg!(target_os = "linux") => None,
        [None, None] => openssl_probe::probe().cert_file,
        [file, _] => file.map(Into::into),
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(
        rustls_native_certs::load_certs_from_paths(Some(&path?), None).certs,
    );
    WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(provider)).build().ok()
}

#[derive(Debug)]
struct BundleFirst {
    bundle: Arc<WebPkiServerVerifier>,
    all: OnceLock<Result<Verifier, Error>>,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for BundleFirst {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.bundle.verify_server_cert(leaf, chain, name, ocsp, now).or_else(|_| {
            let all = self.all.get_or_init(|| Verifier::new(Arc::clone(&self.provider)));
            all.as_ref().map_err(Clone::clone)?.verify_server_cert(leaf, chain, name, ocsp, now)
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.bundle.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.bundle.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.bundle.supported_verify_schemes()
    }
}
