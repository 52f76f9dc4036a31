//! A damaged file is refused, or gives a plan that keeps its promises.

use crate::formats::{XLS, workbook};
use crate::support::*;

#[test]
fn mutated_files() {
    let originals: [&[u8]; 5] = [
        "Title\nid,Größe,day,parent,mail\n1,\"1,234.5\",31/1/24 1:05 PM,,a@b.co\n2,(3),5 Mar 2024,1,-\nTotal,9\n"
            .as_bytes(),
        b"order_id;line;n;status\r\n1;1;1,5e3;yes\r\n1;2;7 %;no\r\n2;1;-;yes\r\n",
        br#"[{"id": "A-1", "n": 1.5e2, "at": "2024-01-01T10:00:00+01:00"}, {"id": "A-2", "n": [1]}]"#,
        &workbook(),
        XLS,
    ];
    let pieces =
        ["\"", ",", ";", "\n", "\r", "\t", "'", "=", "é", "\0", "9", "0", ".", "-", "e", " ", "99999999999", "\u{a0}"];
    for seed in 0..seeds(1500) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = originals[seed as usize % originals.len()].to_vec();
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                _ if bytes.len() > 1000 => bytes[at] = random.u8(..),
                0 => bytes[at] = random.u8(..),
                1 => _ = bytes.remove(at),
                _ => _ = bytes.splice(at..at, random.choice(pieces).unwrap().bytes()),
            }
        }
        _ = try_import(&[file("items", bytes)], ["", "", "header=0", "dates=day-first"][random.usize(..4)]);
    }
}
