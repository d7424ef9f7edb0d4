//! Unit vectors, addressed by their model and their text's digest.

use std::collections::HashMap;

use sufler_domain::{Digest, Result, sql::json};

use crate::{Db, Store, store::Backend};

/// pgvector's limit for an index of half-precision vectors.
const MAX_INDEXED_DIMENSIONS: usize = 4000;

impl Store {
    /// Tells whether [`Db::nearest`] and the methods beside it work for vectors of this size.
    pub fn searches_vectors(&self, dimensions: usize) -> bool {
        matches!(self.backend, Backend::Postgres(_)) && dimensions <= MAX_INDEXED_DIMENSIONS
    }
}

impl Db<'_> {
    /// Gives the vectors of those texts that have one stored.
    pub fn vectors(&self, model: &str, texts: &[Digest]) -> Result<HashMap<Digest, Vec<f32>>> {
        let listed = self.dialect().items("?2");
        let sql = format!("SELECT digest, vector FROM vectors WHERE model = ?1 AND digest IN ({listed})");
        let vectors: Vec<(Digest, Vec<f32>)> =
            self.all(&sql, &[&model, &json(&texts)?], |row| Ok((row.take()?, row.take()?)))?;
        Ok(vectors.into_iter().collect())
    }

    pub fn save_vectors(&self, model: &str, vectors: &HashMap<Digest, Vec<f32>>) -> Result<()> {
        self.lock(model)?;
        let sql = "INSERT INTO vectors (model, digest, vector) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
        for (text, vector) in vectors {
            self.execute(sql, &[&model, text, vector])?;
        }
        Ok(())
    }

    /// Builds the HNSW index for vectors of this size, unless it is there.
    pub fn index_vectors(&self, dimensions: usize) -> Result<()> {
        self.lock("vectors")?;
        self.0.script(&format!(
            "SET LOCAL maintenance_work_mem = '512MB';
             CREATE INDEX IF NOT EXISTS vectors_near_{dimensions} ON vectors
             USING hnsw ((vector::halfvec({dimensions})) halfvec_ip_ops) WHERE vector_dims(vector) = {dimensions}"
        ))
    }

    /// Finds the nearest texts approximately, among all of a model's vectors.
    pub fn nearest(&self, model: &str, query: &Vec<f32>, limit: usize) -> Result<Vec<Digest>> {
        let dimensions = query.len();
        self.0.script(&format!(
            "SET LOCAL hnsw.ef_search = {limit}; SET LOCAL hnsw.iterative_scan = relaxed_order"
        ))?;
        let sql = format!(
            "SELECT digest FROM vectors WHERE model = ?1 AND vector_dims(vector) = {dimensions}
             ORDER BY vector::halfvec({dimensions}) <#> ?2::vector::halfvec({dimensions}) LIMIT {limit}"
        );
        self.all(&sql, &[&model, query], |row| row.take())
    }

    /// Gives the exact cosine between the query and each of those texts that has a vector stored.
    pub fn cosines(&self, model: &str, query: &Vec<f32>, texts: &[Digest]) -> Result<HashMap<Digest, f64>> {
        let listed = self.dialect().items("?3");
        let sql = format!(
            "SELECT digest, inner_product(vector, ?2::vector) FROM vectors
             WHERE model = ?1 AND digest = ANY (ARRAY({listed}))"
        );
        let cosines: Vec<(Digest, f64)> = self.all(&sql, &[&model, query, &json(&texts)?], |row| {
            Ok((row.take()?, row.take()?))
        })?;
        Ok(cosines.into_iter().collect())
    }
}
