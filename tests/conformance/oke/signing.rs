//! The signatures in Oracle's Go SDK tests.

use crate::outside::shared_json;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use poolsmith::cloud::oke::auth::signing_text;
use ring::signature::{RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY, UnparsedPublicKey};

/// Before the key itself, in the public key file of a 1024-bit key.
const ALGORITHM_BYTES: usize = 22;

#[test]
fn oracles_signatures_hold_for_the_text_that_we_sign() {
    let published = shared_json("clouds/oke/signing-vectors.json");
    let encoded: String =
        published["publicKeyPem"].as_str().unwrap().lines().filter(|line| !line.starts_with('-')).collect();
    let der = STANDARD.decode(encoded).unwrap();
    let key = UnparsedPublicKey::new(&RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY, &der[ALGORITHM_BYTES..]);
    let vectors = published["vectors"].as_array().unwrap();
    assert_eq!(vectors.len(), 2);
    for vector in vectors {
        let text = |name: &str| vector[name].as_str().unwrap();
        let mut request = reqwest::Request::new(text("method").parse().unwrap(), text("url").parse().unwrap());
        *request.body_mut() = vector["body"].as_str().map(|body| body.to_owned().into());
        let ours = signing_text(&request, text("date"));
        assert_eq!(ours, text("signingString"));
        key.verify(ours.as_bytes(), &STANDARD.decode(text("signature")).unwrap()).unwrap();
    }
}
