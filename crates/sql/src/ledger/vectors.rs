//! Embeddings. They can be made again, so their table is no part of the format or of a backup, and comes with the first one.

use std::collections::HashMap;

use docent_model::{Code, Error, Result, Row, Type, Value};

use super::SqlLedger;

impl SqlLedger {
    fn has_vectors(&self) -> Result<bool> {
        Ok(self.0.number(self.0.dialect().vectors().is_there, &[])? > 0)
    }

    pub(super) fn read_vectors(&self, keys: &[String]) -> Result<HashMap<String, Vec<f32>>> {
        if keys.is_empty() || !self.has_vectors()? {
            return Ok(HashMap::new());
        }
        let places: Vec<String> = (1..=keys.len()).map(|number| format!("${number}")).collect();
        let sql =
            format!("SELECT digest,CAST(embedding AS TEXT) FROM docent_vectors WHERE digest IN ({})", places.join(","));
        let keys: Row = keys.iter().map(|key| key.as_str().into()).collect();
        let read =
            |row: Row| Ok((row[0].text().to_owned(), serde_json::from_str(row[1].text()).map_err(Error::internal)?));
        self.0.query(&sql, &keys, &[Type::Text, Type::Text])?.into_iter().map(read).collect()
    }

    /// pgvector reads a vector as JSON spells it.
    pub(super) fn write_vectors(&self, vectors: &[(String, Vec<f32>)]) -> Result<()> {
        if !self.has_vectors()? {
            let lacking = |error: Error| {
                Error::new(Code::Unavailable, format!("Embeddings need pgvector in PostgreSQL. {}", error.message))
            };
            self.0.execute(self.0.dialect().vectors().create, &[]).map_err(lacking)?;
        }
        vectors.iter().try_for_each(|(key, vector)| {
            let values = [key.as_str().into(), Value::Text(serde_json::to_string(vector).map_err(Error::internal)?)];
            self.0.send("INSERT INTO docent_vectors VALUES ($1,$2) ON CONFLICT DO NOTHING", &values)
        })
    }

    pub(super) fn delete_vector(&self, key: &str) -> Result<()> {
        if self.has_vectors()? {
            self.0.send("DELETE FROM docent_vectors WHERE digest=$1", &[key.into()])
        } else {
            Ok(())
        }
    }
}
