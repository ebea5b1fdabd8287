//! Base64 as Kubernetes reads and writes it.

use ::base64::Engine;
use ::base64::alphabet::STANDARD;
use ::base64::engine::general_purpose::{GeneralPurpose, PAD};

const AS_GO: GeneralPurpose = GeneralPurpose::new(&STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// Decodes as Go does: line breaks and spare bits in the last letter pass, but missing padding does not.
pub(crate) fn decode(text: &str) -> Option<Vec<u8>> {
    AS_GO.decode(text.replace(['\r', '\n'], "")).ok()
}

pub(crate) fn encode(text: &str) -> String {
    AS_GO.encode(text)
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn text_is_decoded_as_the_api_server_decodes_it() {
        for text in ["YTogMQ==", "YTogMR==", "YTog\r\nMQ==\n"] {
            assert_eq!(decode(text).as_deref(), Some(&b"a: 1"[..]), "{text}");
        }
        for text in ["YTogMQ", "YTog MQ==", "hunter2"] {
            assert_eq!(decode(text), None, "{text}");
        }
        assert_eq!(encode("a: 1"), "YTogMQ==");
    }
}
