//! Finds the stored vectors nearest to a query, by cosine similarity. An index is a hash of
//! vectors, each scaled to length 1 and packed as little-endian `f32`s, so that a similarity is a
//! dot product.

use tenon::{Call, Key, Result, bail};

tenon::library! {
    name = "vectors";

    /// Returns 1 if the id is new, and otherwise 0.
    fn vector_add(index, id, vector);
    /// Returns [id, similarity] for each of the nearest vectors, nearest first.
    #[no_writes]
    fn top_k(index, k, query);
}

fn vector_add(call: &Call, index: Key, id: &[u8], vector: Vec<f64>) -> Result<i64> {
    let components = normalized(vector)?.into_iter();
    let packed: Vec<u8> = components.flat_map(|x| (x as f32).to_le_bytes()).collect();
    call.hset(index, (id, packed))
}

fn top_k(call: &Call, index: Key, k: usize, query: Vec<f64>) -> Result<Vec<(Vec<u8>, f64)>> {
    let query = normalized(query)?;
    // Borrowing the reply saves a copy of every vector.
    call.command_with("HGETALL", index, |reply| {
        let (mut fields, mut matches) = (reply.elements()?, Vec::new());
        while let (Some(id), Some(packed)) = (fields.next(), fields.next()) {
            matches.push((id.as_bytes()?, dot(&query, packed.as_bytes()?)?));
        }
        matches.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let nearest = matches.into_iter().take(k);
        Ok(nearest.map(|(id, score)| (id.to_vec(), score)).collect())
    })
}

fn dot(query: &[f64], packed: &[u8]) -> Result<f64> {
    if packed.len() != 4 * query.len() {
        let (wanted, stored) = (query.len(), packed.len() / 4);
        bail!("ERR the query has {wanted} components, and a stored vector has {stored}");
    }
    let unpack = |b: &[u8]| f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]]));
    let pairs = query.iter().zip(packed.chunks_exact(4));
    Ok(pairs.fold(0.0, |sum, (x, bytes)| sum + x * unpack(bytes)))
}

fn normalized(mut vector: Vec<f64>) -> Result<Vec<f64>> {
    let length = vector.iter().map(|x| x * x).sum::<f64>().sqrt();
    if length == 0.0 || length.is_infinite() {
        bail!("ERR a vector needs a finite length other than 0");
    }
    vector.iter_mut().for_each(|x| *x /= length);
    Ok(vector)
}
