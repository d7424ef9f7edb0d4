#![cfg(test)]

use sufler_embed::{Embedder, Source};

/// The expected values are those of the `sentence-transformers` library, for the same model.
#[tokio::test]
#[ignore = "downloads the embedding model"]
async fn vectors_match_the_reference_implementation() {
    let source = Source::hub(
        dirs::cache_dir().unwrap().join("sufler"),
        std::env::var("HF_ENDPOINT").ok(),
    );
    let texts = [
        "Сколько стоит доставка?".to_owned(),
        "The price of shipping. ".repeat(60),
    ];
    let vectors = Embedder::open(source).await.unwrap().embed(texts.into()).await.unwrap();
    let expected: [[f32; 4]; 2] = [
        [0.07699, -0.00237, 0.00008, -0.03759],
        [0.10747, 0.08322, 0.09572, 0.04257],
    ];
    for (vector, expected) in vectors.iter().zip(expected) {
        assert!(
            vector.len() == 384
                && vector
                    .iter()
                    .zip(expected)
                    .all(|(value, expected)| (value - expected).abs() < 1e-4),
            "{:?}",
            &vector[..4]
        );
    }
}
