//! A glTF file's numbers and images, wherever they are kept. Nothing is read until it is used.

use std::{borrow::Cow, cell::OnceCell};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};

use super::{
    item,
    schema::{Accessor, Root},
};
use crate::{
    formats::{
        Fault, gl_codes,
        read::{SideFiles, fault_in},
    },
    look::Page,
};

/// An accessor that has no view is zeros, whose count no buffer bounds.
const MOST_ZEROS: usize = 1 << 24;

pub struct Data<'a> {
    root: &'a Root,
    /// A GLB's binary chunk.
    chunk: &'a [u8],
    sides: SideFiles<'a>,
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
    accessors: Vec<OnceCell<Values>>,
}

/// Rows of numbers.
pub struct Values {
    pub width: usize,
    pub all: Vec<f64>,
}

impl Values {
    pub fn rows(&self) -> usize {
        self.all.len() / self.width
    }

    /// Its first `N` numbers. Those that it lacks are zero.
    #[inline]
    pub fn row<const N: usize>(&self, row: usize) -> [f64; N] {
        std::array::from_fn(
            |column| if column < self.width { self.all[row * self.width + column] } else { 0.0 },
        )
    }
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, chunk: &'a [u8], sides: SideFiles<'a>) -> Self {
        let (buffers, accessors) =
            (root.buffers.iter().map(|_| OnceCell::new()), root.accessors.iter().map(|_| OnceCell::new()));
        Self { root, chunk, sides, buffers: buffers.collect(), accessors: accessors.collect() }
    }

    fn buffer(&self, index: usize) -> Result<&[u8], Fault> {
        once(item(&self.buffers, "buffer", index)?, || {
            let Some(uri) = &self.root.buffers[index].uri else { return Ok(Cow::Borrowed(self.chunk)) };
            let bytes = embedded(uri).map(Ok).or_else(|| {
                Some(self.sides.read_buffer(&self.sides.find(self.sides.model, &file_name(uri))?))
            });
            let bytes =
                bytes.transpose().map_err(|fault| fault_in(format!("buffer {index}"), fault.to_string()))?;
            let missing = || match uri.starts_with("data:") {
                true => "its data is not base64; export the model again".to_owned(),
                false => format!("its file {uri:?} is missing; put it beside the model"),
            };
            Ok(Cow::Owned(bytes.ok_or_else(|| fault_in(format!("buffer {index}"), missing()))?))
        })
        .map(|bytes| &**bytes)
    }

    fn view(&self, index: usize) -> Result<&[u8], Fault> {
        let view = item(&self.root.buffer_views, "buffer view", index)?;
        let bytes =
            self.buffer(view.buffer)?.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| {
            fault_in(format!("buffer {}", view.buffer), "it is truncated; export or download the model again")
        })
    }

    /// An accessor that must have at least so many rows.
    pub fn values(&self, index: usize, rows: usize) -> Result<&Values, Fault> {
        let fault =
            |cause: &str| fault_in(format!("accessor {index}"), format!("{cause}; export the model again"));
        let values = once(item(&self.accessors, "accessor", index)?, || {
            let accessor = &self.root.accessors[index];
            let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
            let &(_, width) = widths
                .iter()
                .find(|(name, _)| *name == accessor.r#type)
                .ok_or_else(|| fault("its type is not one for a mesh"))?;
            let read = |place: &Accessor, kind: &Accessor, count, width| {
                self.numbers(place, kind, count, width)?.ok_or_else(|| {
                    fault("it reaches beyond its buffer view, or its component type is unknown")
                })
            };
            let mut all = read(accessor, accessor, accessor.count, width)?;
            if let Some(sparse) = &accessor.sparse {
                let (rows, values) = (
                    read(&sparse.indices, &sparse.indices, sparse.count, 1)?,
                    read(&sparse.values, accessor, sparse.count, width)?,
                );
                for (row, values) in rows.into_iter().zip(values.chunks(width)) {
                    all.chunks_mut(width)
                        .nth(row as usize)
                        .ok_or_else(|| fault("a sparse index is out of range"))?
                        .copy_from_slice(values);
                }
            }
            Ok(Values { width, all })
        })?;
        if values.rows() < rows {
            Err(fault(&format!("it has {} values where {rows} are needed", values.rows())))
        } else {
            Ok(values)
        }
    }

    /// Numbers that lie where one accessor says, and are of the kind that another does.
    fn numbers(
        &self,
        place: &Accessor,
        kind: &Accessor,
        count: usize,
        width: usize,
    ) -> Result<Option<Vec<f64>>, Fault> {
        let Some(view) = place.buffer_view else {
            return Ok((count <= MOST_ZEROS).then(|| vec![0.0; count * width]));
        };
        let (bytes, stride) =
            (self.view(view)?.get(place.byte_offset..), self.root.buffer_views[view].byte_stride);
        macro_rules! all {
            ($type:ty, $one:expr) => {{
                const SIZE: usize = size_of::<$type>();
                let (length, one) = (width * SIZE, if kind.normalized { f64::from($one) } else { 1.0 });
                let stride = stride.max(length);
                let span = count
                    .checked_sub(1)
                    .map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(length));
                span.and_then(|span| bytes?.get(..span)).map(|bytes| {
                    let mut all = Vec::with_capacity(count * width);
                    for row in bytes.chunks(stride) {
                        all.extend(
                            row[..length]
                                .as_chunks::<SIZE>()
                                .0
                                .iter()
                                .map(|&one_number| f64::from(<$type>::from_le_bytes(one_number)) / one),
                        );
                    }
                    all
                })
            }};
        }
        Ok(match kind.component_type {
            gl_codes::BYTE => all!(i8, i8::MAX),
            gl_codes::UNSIGNED_BYTE => all!(u8, u8::MAX),
            gl_codes::SHORT => all!(i16, i16::MAX),
            gl_codes::UNSIGNED_SHORT => all!(u16, u16::MAX),
            gl_codes::UNSIGNED_INT => all!(u32, 1),
            gl_codes::FLOAT => all!(f32, 1),
            _ => None,
        })
    }

    /// None, with a warning, if its file is missing.
    pub fn page(&self, index: usize, sides: &mut SideFiles) -> Result<Option<Page>, Fault> {
        let image = item(&self.root.images, "image", index)?;
        let name = if image.name.is_empty() { format!("image {index}") } else { image.name.clone() };
        Ok(match (image.uri.as_deref().unwrap_or_default(), image.buffer_view) {
            (_, Some(view)) => Some(Page { name, bytes: self.view(view)?.into() }),
            (uri, _) if uri.starts_with("data:") => {
                Some(Page { name, bytes: embedded(uri).unwrap_or_default().into() })
            }
            (uri, _) => sides.page(sides.model, &file_name(uri)),
        })
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, Fault>) -> Result<&T, Fault> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

fn embedded(uri: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD_NO_PAD.decode(uri.strip_prefix("data:")?.split_once(',')?.1.trim_end_matches('=')).ok()
}

fn file_name(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}
