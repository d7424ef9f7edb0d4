use sufler_domain::{Digest, Result};

use crate::Db;

impl Db<'_> {
    pub fn vector(&self, model: &str, text: &Digest) -> Result<Option<Vec<f32>>> {
        self.one("SELECT vector FROM vectors WHERE model = ?1 AND digest = ?2", &[&model, text], |row| {
            Ok(row.take::<Vec<u8>>()?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
        })
    }

    pub fn save_vector(&self, model: &str, text: &Digest, vector: &[f32]) -> Result<()> {
        let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
        let sql = "INSERT INTO vectors (model, digest, vector) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        self.execute(sql, &[&model, text, &bytes]).map(drop)
    }
}
