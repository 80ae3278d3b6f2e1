//! For every texel of a volume, the nearest of a set of sites: an exact Euclidean feature
//! transform (Felzenszwalb and Huttenlocher, 2012), made one slice at a time so that the whole
//! volume is never held. Asking the BVH instead takes hundreds of times as long, since from deep
//! inside a model much of its surface is nearly as near as the nearest.

use glam::UVec3;

use crate::mesh::Buckets;

/// Rows are transposed so many at a time, so that each write fills lines of the cache.
const BAND: usize = 16;

/// A squared distance in texels, and what the site there carries.
pub type Nearest<T> = Option<(u32, T)>;

pub struct Sites<T> {
    side: usize,
    /// For each `(x, y)`, its sites by rising z.
    columns: Buckets<(u32, T)>,
}

impl<T: Copy + Default> Sites<T> {
    pub fn new(side: u32, sites: impl Iterator<Item = (UVec3, T)> + Clone) -> Self {
        let (count, sites) = (
            (side * side) as usize,
            sites.map(|(place, value)| (place.y * side + place.x, (place.z, value))),
        );
        let mut columns = Buckets::new(count, sites);
        (0..count).for_each(|column| columns.bucket(column).sort_unstable_by_key(|&(z, _)| z));
        Self { side: side as usize, columns }
    }

    /// Row by row.
    pub fn slice(&self, z: u32) -> Vec<Nearest<T>> {
        let in_column = |column: usize| {
            let column = self.columns.get(column);
            let after = column.partition_point(|&(site, _)| site < z);
            let around = column[after.saturating_sub(1)..].iter().take(2);
            around
                .map(|&(site, value)| (site.abs_diff(z).pow(2), value))
                .min_by_key(|&(distance, _)| distance)
        };
        let along_z: Vec<Nearest<T>> = (0..self.side * self.side).map(in_column).collect();
        self.spread_and_transpose(&self.spread_and_transpose(&along_z))
    }

    /// Gives each cell the nearest that any cell of its row knows of.
    fn spread_and_transpose(&self, grid: &[Nearest<T>]) -> Vec<Nearest<T>> {
        let (mut spread, mut band) = (vec![None; grid.len()], vec![None; BAND * self.side]);
        // The lower envelope of a parabola for each cell: its place, height, value and first cell.
        let mut envelope: Vec<(i64, i64, T, i64)> = Vec::new();
        for (row, cells) in grid.chunks(self.side).enumerate() {
            envelope.clear();
            let own = &mut band[row % BAND * self.side..][..self.side];
            for (place, (height, value)) in
                (0i64..).zip(cells).filter_map(|(place, &cell)| Some((place, cell?)))
            {
                let (height, mut first) = (i64::from(height), 0);
                while let Some(&(other, other_height, _, other_first)) = envelope.last() {
                    first = (height + place * place - other_height - other * other)
                        .div_euclid(2 * (place - other))
                        + 1;
                    if first > other_first {
                        break;
                    }
                    envelope.pop();
                    first = 0;
                }
                envelope.push((place, height, value, first));
            }
            let mut end = self.side as i64;
            for &(place, height, value, first) in envelope.iter().rev() {
                for cell in first..end {
                    own[cell as usize] = Some(((height + (cell - place).pow(2)) as u32, value));
                }
                end = end.min(first);
            }
            own[..end as usize].fill(None);
            if (row + 1) % BAND == 0 || row + 1 == self.side {
                for (cell, column) in spread.chunks_mut(self.side).enumerate() {
                    let rows = band[cell..].iter().step_by(self.side);
                    column[row - row % BAND..=row].iter_mut().zip(rows).for_each(|(to, from)| *to = *from);
                }
            }
        }
        spread
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_trying_every_site() {
        let places: Vec<UVec3> = (1..40u32).map(|i| UVec3::new(i * i * 7, i * 11, i * i * i) % 23).collect();
        let sites = Sites::new(24, places.iter().copied().zip(0usize..));
        for z in 0..24 {
            for (cell, found) in (0..).zip(sites.slice(z)) {
                let distance = |site: &UVec3| {
                    (site.as_ivec3() - UVec3::new(cell % 24, cell / 24, z).as_ivec3()).length_squared() as u32
                };
                let (least, (found, site)) = (places.iter().map(distance).min().unwrap(), found.unwrap());
                assert_eq!((found, distance(&places[site])), (least, least));
            }
        }
    }
}
