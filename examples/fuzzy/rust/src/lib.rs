//! Compares strings.

use tenon::{Call, Result};

tenon::library! {
    name = "fuzzy";

    /// Counts the single-byte edits that turn one string into another.
    #[no_writes]
    fn edit_distance(a, b);
}

/// Fills Levenshtein's table row by row, and keeps only the last.
fn edit_distance(_: &Call, a: &[u8], b: &[u8]) -> Result<usize> {
    let mut row: Vec<usize> = (1..=b.len()).collect();
    let mut left = b.len();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = i;
        left = i + 1;
        for (cell, y) in row.iter_mut().zip(b) {
            let substituted = diagonal + usize::from(x != y);
            diagonal = *cell;
            left = substituted.min(diagonal + 1).min(left + 1);
            *cell = left;
        }
    }
    Ok(left)
}
