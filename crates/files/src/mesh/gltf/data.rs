//! Reads the binary data of a glTF file: the GLB container, buffers and accessors.

use super::schema::{Accessor, Document};
use super::{GltfError, item};
use crate::mesh::surface::MAX_TRIANGLES;
use crate::mesh::textures::find_file;
use crate::mesh::{MAX_FILE_BYTES, contents};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::borrow::Cow;
use std::path::Path;

const GLB_HEADER_BYTES: usize = 12;
/// The most elements that an accessor may have: the corners of the largest mesh.
pub const MAX_ELEMENTS: usize = 3 * MAX_TRIANGLES;

/// Returns the JSON of a file, and its binary chunk, which is empty unless it is a GLB file.
pub fn split_container(file: &[u8]) -> Result<(&[u8], &[u8]), GltfError> {
    if !file.starts_with(b"glTF") {
        return Ok((file, &[]));
    }
    let mut rest = file.get(GLB_HEADER_BYTES..).ok_or(GltfError::CutShort)?;
    let mut next_chunk = || {
        let length = rest.split_off(..8)?.first_chunk()?;
        rest.split_off(..u32::from_le_bytes(*length) as usize)
    };
    let json = next_chunk().ok_or(GltfError::CutShort)?;
    Ok((json, next_chunk().unwrap_or_default()))
}

/// Returns the bytes that a `data:` URI holds, or those of the file that any other names.
pub fn read_uri(uri: &str, named_in: &Path, max_bytes: u64) -> Result<Vec<u8>, GltfError> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) = data.split_once(',').unwrap_or_default();
        return Ok(BASE64_STANDARD.decode(text)?);
    }
    contents(&find_file(uri, named_in)?, max_bytes)
        .map_err(|cause| GltfError::File(uri.into(), cause))
}

/// The type of the numbers in an accessor.
#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Option<Self> {
        match code {
            5120 => Some(Self::I8),
            5121 => Some(Self::U8),
            5122 => Some(Self::I16),
            5123 => Some(Self::U16),
            5125 => Some(Self::U32),
            5126 => Some(Self::F32),
            _ => None,
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// Returns the value that stands for 1 in a normalised accessor.
    fn full_scale(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    /// Returns the number at the start of `bytes`.
    fn read(self, bytes: &[u8]) -> Option<f64> {
        Some(match self {
            Self::I8 => i8::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U8 => u8::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::I16 => i16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U16 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::U32 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            Self::F32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
        })
    }
}

/// A document with the bytes of its buffers.
pub(super) struct Buffers<'a> {
    document: &'a Document,
    bytes: Vec<Cow<'a, [u8]>>,
}

impl<'a> Buffers<'a> {
    /// Reads the buffers of the document in the file at `path`. They share that file's size limit.
    pub fn read(
        document: &'a Document,
        binary_chunk: &'a [u8],
        path: &Path,
    ) -> Result<Self, GltfError> {
        let mut bytes = Vec::new();
        let mut bytes_left = MAX_FILE_BYTES;
        for buffer in &document.buffers {
            let Some(uri) = &buffer.uri else {
                bytes.push(binary_chunk.into());
                continue;
            };
            let read = read_uri(uri, path, bytes_left)?;
            bytes_left = bytes_left.saturating_sub(read.len() as u64);
            bytes.push(read.into());
        }
        Ok(Self { document, bytes })
    }

    /// Returns the bytes of a buffer view.
    pub fn view(&self, index: usize) -> Result<&[u8], GltfError> {
        let view = item(&self.document.buffer_views, "bufferViews", index)?;
        let from_start = item(&self.bytes, "buffers", view.buffer)?.get(view.byte_offset..);
        let bytes = from_start.and_then(|bytes| bytes.get(..view.byte_length));
        bytes.ok_or(GltfError::ViewOutOfRange(index))
    }

    /// Returns the elements of an accessor, each of `N` numbers.
    pub fn accessor<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, GltfError> {
        let accessor = item(&self.document.accessors, "accessors", index)?;
        let expected = if N == 1 {
            "SCALAR".into()
        } else {
            format!("VEC{N}")
        };
        let component =
            Component::from_code(accessor.component_type).filter(|_| accessor.shape == expected);
        let component = component.ok_or(GltfError::AccessorType(index))?;
        if accessor.count > MAX_ELEMENTS {
            return Err(GltfError::AccessorTooLong(index));
        }
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset, component, accessor.count)?,
            None => vec![[0.0; N]; accessor.count],
        };
        self.apply_sparse(index, accessor, component, &mut elements)?;
        if accessor.normalized {
            for number in elements.as_flattened_mut() {
                *number = (*number / component.full_scale()).max(-1.0);
            }
        }
        Ok(elements)
    }

    fn apply_sparse<const N: usize>(
        &self,
        index: usize,
        accessor: &Accessor,
        component: Component,
        elements: &mut [[f64; N]],
    ) -> Result<(), GltfError> {
        let Some(sparse) = &accessor.sparse else {
            return Ok(());
        };
        let place_type = sparse.indices.component_type.and_then(Component::from_code);
        let place_type = place_type.ok_or(GltfError::AccessorType(index))?;
        let count = sparse.count.min(accessor.count);
        let places = self.elements(
            sparse.indices.buffer_view,
            sparse.indices.byte_offset,
            place_type,
            count,
        )?;
        let values = self.elements(
            sparse.values.buffer_view,
            sparse.values.byte_offset,
            component,
            count,
        )?;
        for ([place], value) in places.into_iter().zip(values) {
            *elements
                .get_mut(place as usize)
                .ok_or(GltfError::IndexOutOfRange(index))? = value;
        }
        Ok(())
    }

    /// Reads `count` elements of a buffer view, from its byte `offset` on.
    fn elements<const N: usize>(
        &self,
        view: usize,
        offset: usize,
        component: Component,
        count: usize,
    ) -> Result<Vec<[f64; N]>, GltfError> {
        let bytes = self.view(view)?;
        let stride = self.document.buffer_views[view]
            .byte_stride
            .filter(|stride| *stride > 0);
        let stride = stride.unwrap_or(N * component.size());
        let element = |index: usize| {
            let bytes = bytes.get(offset..)?.get(index.checked_mul(stride)?..)?;
            let mut numbers = [0.0; N];
            for (place, number) in numbers.iter_mut().enumerate() {
                *number = component.read(bytes.get(place * component.size()..)?)?;
            }
            Some(numbers)
        };
        let elements: Option<Vec<_>> = (0..count).map(element).collect();
        elements.ok_or(GltfError::ViewTooShort(view))
    }
}
