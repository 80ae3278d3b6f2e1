//! The numbers by which glTF names things. They are OpenGL's.

use crate::look::Wrap;

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
pub const VERTICES: u32 = 34962;
pub const INDICES: u32 = 34963;
pub const NEAREST: u32 = 9728;
pub const LINEAR: u32 = 9729;
pub const TRILINEAR: u32 = 9987;

pub fn code_of(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    }
}

/// One that is not known repeats.
pub fn wrap_of(code: u32) -> Wrap {
    [Wrap::Mirror, Wrap::Clamp].into_iter().find(|&wrap| code_of(wrap) == code).unwrap_or(Wrap::Repeat)
}
