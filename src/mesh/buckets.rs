//! Items sorted into numbered buckets, in two flat arrays.

pub struct Buckets<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    pub fn new(count: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut ends = vec![0; count];
        entries.clone().for_each(|(bucket, _)| ends[bucket as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![T::default(); total as usize];
        entries.for_each(|(bucket, item)| {
            let end = &mut ends[bucket as usize];
            items[*end as usize] = item;
            *end += 1;
        });
        Self { ends, items }
    }

    pub fn bucket(&mut self, index: usize) -> &mut [T] {
        let range = self.range(index);
        &mut self.items[range]
    }

    pub fn get(&self, index: usize) -> &[T] {
        &self.items[self.range(index)]
    }

    fn range(&self, index: usize) -> std::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[index] as usize
    }
}
