//! TLS and mutual TLS.

use std::{fmt::Display, path::Path, sync::Arc};

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::{
    RootCertStore, ServerConfig, crypto::ring, server::WebPkiClientVerifier,
};

use super::{Settings, read_setting};
use crate::error::{Error, Result};

pub fn acceptor(settings: &Settings) -> Result<Option<TlsAcceptor>> {
    let (Some(cert), Some(key)) = (&settings.tls_cert, &settings.tls_key) else {
        return Ok(None);
    };
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds anywhere"
    )]
    let provider = Arc::new(ring::default_provider());
    let verifier = match &settings.tls_client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(path, "--tls-client-ca")?);
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build();
            verifier.map_err(unusable("--tls-client-ca", "a PEM certificate authority"))?
        }
    };
    let chain = certificates(cert, "--tls-cert")?;
    let key = PrivateKeyDer::from_pem_slice(&read_setting(key, "--tls-key")?)
        .map_err(|_| "no private key is found in it")
        .map_err(unusable("--tls-key", "an unencrypted PEM key"))?;
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports them")
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, key)
        .map_err(unusable(
            "--tls-key",
            "the key of the first certificate in --tls-cert",
        ))?;
    // Metrics scrapers and some browsers speak only HTTP/1.1.
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Some(Arc::new(config).into()))
}

fn certificates(path: &Path, flag: &'static str) -> Result<Vec<CertificateDer<'static>>> {
    let pem = read_setting(path, flag)?;
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found
        .ok_or("no certificate is found in it")
        .map_err(unusable(flag, "a PEM file"))
}

fn unusable<E: Display>(flag: &'static str, wanted: &'static str) -> impl Fn(E) -> Error {
    move |cause| Error::invalid(format!("{cause}; give {wanted}")).within(flag)
}
