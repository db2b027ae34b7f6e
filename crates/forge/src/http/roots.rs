//! The system's root certificates, of which most connections need only the bundle.
//!
//! Linux keeps each root three times over, in some 300 files. Reading them all would be a quarter of
//! a short command's work.

use std::sync::{Arc, OnceLock};
use std::thread;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// Accepts what the platform's verifier accepts. The bundle is read while the connection is made.
pub(super) fn verifier(provider: Arc<CryptoProvider>) -> Arc<dyn ServerCertVerifier> {
    let verifier =
        Arc::new(BundleFirst { bundle: OnceLock::new(), all: OnceLock::new(), provider });
    let early = Arc::clone(&verifier);
    // With no thread to be had, the handshake reads it.
    _ = thread::Builder::new().spawn(move || early.bundle().is_some());
    verifier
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
    bundle: OnceLock<Option<Arc<WebPkiServerVerifier>>>,
    all: OnceLock<Result<Verifier, Error>>,
    provider: Arc<CryptoProvider>,
}

impl BundleFirst {
    fn bundle(&self) -> Option<&WebPkiServerVerifier> {
        self.bundle.get_or_init(|| bundle(&self.provider)).as_deref()
    }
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
        let verify =
            |roots: &dyn ServerCertVerifier| roots.verify_server_cert(leaf, chain, name, ocsp, now);
        if let Some(verified) = self.bundle().and_then(|bundle| verify(bundle).ok()) {
            return Ok(verified);
        }
        let all = self.all.get_or_init(|| Verifier::new(Arc::clone(&self.provider)));
        verify(all.as_ref().map_err(Clone::clone)?)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
