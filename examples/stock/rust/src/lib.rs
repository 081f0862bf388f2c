//! Reserves several items for an order: all of them, or none. Each item's key holds its stock.
//! There is no code to put back what was taken before a shortage: the function is atomic, so its
//! error undoes that.

use std::collections::BTreeMap;

use tenon::{Call, Key, Result, bail};

tenon::library! {
    name = "stock";

    /// Returns what is left of each item.
    fn stock_reserve(order, items, quantities);
    /// Puts an order's items back, and returns how many kinds it had.
    fn stock_cancel(order);
}

fn stock_reserve(
    call: &Call,
    order: Key,
    items: Vec<Key>,
    quantities: Vec<u32>,
) -> Result<Vec<i64>> {
    if quantities.len() != items.len() {
        bail!("ERR give one quantity for each item");
    }
    if call.exists(order)? {
        bail!("RESERVED {order} already has a reservation");
    }
    let take = |(item, quantity): (Key, u32)| {
        let left = call.incr_by(item, -i64::from(quantity))?;
        if left < 0 {
            bail!("SOLDOUT {item} is short by {}", -left);
        }
        call.hincr_by(order, item, quantity.into())?;
        Ok(left)
    };
    items.into_iter().zip(quantities).map(take).collect()
}

fn stock_cancel(call: &Call, order: Key) -> Result<usize> {
    let held: BTreeMap<Vec<u8>, i64> = call.hget_all(order)?;
    for (item, quantity) in &held {
        call.incr_by(item, *quantity)?;
    }
    call.del(order)?;
    Ok(held.len())
}
