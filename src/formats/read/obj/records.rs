//! An OBJ file as tobj is to see it: one record to a line, with no comments, and with its faces in
//! *runs* that are alike, each under an `o` record that gives its number.

use std::{
    io::{self, BufRead, BufReader, Cursor, Read, Write},
    sync::mpsc::{self, Receiver},
};

use smallvec::SmallVec;

use crate::progress::Progress;

/// The share of opening a model that parsing takes.
const PARSING: f32 = 0.6;
const BLOCK_BYTES: usize = 1 << 16;
const BLOCKS_AHEAD: usize = 16;
/// tobj renumbers an object's vertices through a map. In pieces of so many faces, that stays in the cache.
const FACES_PER_RUN: usize = 1 << 15;
const LINES_PER_REPORT: usize = 1 << 14;
/// ZBrush lists its vertex colours in comments that begin so, as a mask, red, green and blue in hex.
const POLYPAINT: &str = "#MRGB ";

#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    /// Counts the `o` and `g` records.
    pub part: usize,
    pub name: &'a str,
    pub material: &'a str,
    pub has_uvs: bool,
    pub has_normals: bool,
}

/// How vertices are passed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Their positions, as they are. It stops at the first colour.
    Quick,
    /// Each with a colour, as tobj needs if any has one, and with NaN for what is not a number.
    Careful,
    /// Their positions, as they are.
    Verbatim,
}

pub struct Records<'a> {
    text: &'a str,
    rest: &'a str,
    progress: &'a Progress,
    /// The last line that was read, from 1.
    pub line: usize,
    words: Vec<&'a [u8]>,
    pub record: Vec<u8>,
    /// Whether the file stopped in the middle of a face.
    pub cut_short: bool,
    pass: Pass,
    with_normals: bool,
    pub met_colors: bool,
    polypaint: std::vec::IntoIter<[u8; 4]>,
    uvs: usize,
    normals: usize,
    faces: usize,
    /// What the next face belongs to, and whether the last did too.
    run: Run<'a>,
    run_goes_on: bool,
    pub runs: Vec<Run<'a>>,
    pub libraries: Vec<&'a str>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, progress: &'a Progress, pass: Pass, with_normals: bool) -> Self {
        let blocks = memchr::memmem::find_iter(text.as_bytes(), POLYPAINT).filter(|_| pass == Pass::Careful);
        let digits = blocks.filter_map(|at| text[at + POLYPAINT.len()..].split(['\r', '\n']).next());
        let colors = digits.flat_map(|digits| digits.trim().as_bytes().as_chunks::<8>().0);
        let colors = colors.filter_map(|hex| u32::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        let (words, record, run, runs, libraries) = Default::default();
        Self {
            text,
            rest: text,
            progress,
            line: 0,
            words,
            record,
            cut_short: false,
            pass,
            with_normals,
            met_colors: false,
            polypaint: colors.map(u32::to_be_bytes).collect::<Vec<_>>().into_iter(),
            uvs: 0,
            normals: 0,
            faces: 0,
            run,
            run_goes_on: false,
            runs,
            libraries,
        }
    }

    /// Lets a parser read the records while another thread tidies those to come.
    pub fn tidy_for<T>(&mut self, parse: impl FnOnce(&mut dyn BufRead) -> T) -> T {
        let (sender, coming) = mpsc::sync_channel(BLOCKS_AHEAD);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut block = Vec::new();
                while self.advance() {
                    block.extend_from_slice(&self.record);
                    // A parser that has met a fault takes no more.
                    if block.len() >= BLOCK_BYTES && sender.send(std::mem::take(&mut block)).is_err() {
                        break;
                    }
                }
                _ = sender.send(block);
            });
            parse(&mut BufReader::new(Blocks { coming, current: Cursor::default() }))
        })
    }

    fn next_line(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, after) = self
            .rest
            .split_at(memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()).unwrap_or(self.rest.len()));
        self.rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
        self.line += 1;
        if self.line.is_multiple_of(LINES_PER_REPORT) {
            let left = self.rest.len() as f32 / self.text.len() as f32;
            self.progress.report("Reading", PARSING * (1.0 - left));
        }
        Some(line.trim_ascii())
    }

    /// Moves to the next record, and returns whether there is one.
    pub fn advance(&mut self) -> bool {
        self.record.clear();
        while self.record.is_empty()
            && !self.met_colors
            && let Some(line) = self.next_line()
        {
            let (keyword, rest) =
                line.split_at(line.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(line.len()));
            match keyword {
                "v" => self.vertex(rest),
                "f" => self.face(rest),
                "vt" => self.uvs += self.numbers(keyword, rest, 2),
                "vn" if self.with_normals => self.normals += self.numbers(keyword, rest, 3),
                "o" | "g" => {
                    (self.run.part, self.run.name, self.run_goes_on) = (self.run.part + 1, rest.trim(), false)
                }
                "usemtl" => (self.run.material, self.run_goes_on) = (rest.trim(), false),
                "mtllib" => self.libraries.push(rest.trim()),
                _ => self.met_colors = self.pass == Pass::Quick && line.starts_with(POLYPAINT),
            }
        }
        !self.record.is_empty()
    }

    /// A backslash carries a record on to the next line.
    fn split(&mut self, line: &'a str) {
        self.words.clear();
        let mut next = Some(line);
        while let Some(line) = next.map(str::as_bytes) {
            let code = line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii_end();
            let carried = code.strip_suffix(b"\\");
            self.words.extend(
                carried.unwrap_or(code).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()),
            );
            next = carried.and_then(|_| self.next_line());
        }
    }

    fn vertex(&mut self, rest: &'a str) {
        self.split(rest);
        let careful = self.pass == Pass::Careful;
        let colored = self.words.len() >= 6;
        self.met_colors = colored && self.pass == Pass::Quick;
        self.words.truncate(if colored && careful { 6 } else { 3 });
        self.record.push(b'v');
        self.words
            .iter()
            .for_each(|word| put(&mut self.record, b" ", if careful { number_or_nan(word) } else { word }));
        if careful && self.words.len() == 3 {
            let [_, r, g, b] = self
                .polypaint
                .next()
                .map_or([f32::NAN; 4], |bytes| bytes.map(|byte| f32::from(byte) / 255.0));
            _ = write!(self.record, " {r} {g} {b}");
        }
        self.record.push(b'\n');
    }

    /// A record of so many numbers, whatever the file has. Returns one, for the count.
    fn numbers(&mut self, keyword: &str, rest: &'a str, count: usize) -> usize {
        self.split(rest);
        self.record.extend_from_slice(keyword.as_bytes());
        for index in 0..count {
            let word = self.words.get(index).map_or(&b"0"[..], |word| number_or_nan(word));
            put(&mut self.record, b" ", word);
        }
        self.record.push(b'\n');
        1
    }

    /// UVs and normals are passed on only if all corners have sound ones.
    fn face(&mut self, rest: &'a str) {
        self.split(rest);
        self.cut_short = self.words.len() < 3 && self.rest.is_empty() && !self.text.ends_with('\n');
        let fields = |word: &&'a [u8]| {
            let mut fields = word.split(|&byte| byte == b'/');
            let mut next = || fields.next().unwrap_or_default();
            [Some(next()).filter(|vertex| !vertex.is_empty()).unwrap_or(word), next(), next()]
        };
        let corners: SmallVec<[&[u8]; 3], 4> = self.words.iter().map(fields).collect();
        let all_within = |field: usize, count: usize| {
            let index = |corner: &[&[u8]; 3]| str::from_utf8(corner[field]).ok()?.parse::<isize>().ok();
            count > 0
                && corners.iter().all(|corner| {
                    index(corner).is_some_and(|index| (1..=count).contains(&index.unsigned_abs()))
                })
        };
        let (has_uvs, has_normals) = (all_within(1, self.uvs), all_within(2, self.normals));
        self.faces += 1;
        // If a face comes before its vertices, this fails, and the careful pass takes over.
        self.run_goes_on &= self.pass != Pass::Quick || !self.faces.is_multiple_of(FACES_PER_RUN);
        if !self.run_goes_on || (has_uvs, has_normals) != (self.run.has_uvs, self.run.has_normals) {
            (self.run, self.run_goes_on) = (Run { has_uvs, has_normals, ..self.run }, true);
            _ = writeln!(self.record, "o {}", self.runs.len());
            self.runs.push(self.run);
        }
        self.record.push(b'f');
        for &[vertex, uv, normal] in &corners {
            put(&mut self.record, b" ", vertex);
            if has_uvs || has_normals {
                put(&mut self.record, b"/", if has_uvs { uv } else { b"" });
            }
            if has_normals {
                put(&mut self.record, b"/", normal);
            }
        }
        self.record.push(b'\n');
    }
}

fn put(record: &mut Vec<u8>, &[separator]: &[u8; 1], word: &[u8]) {
    record.push(separator);
    record.extend_from_slice(word);
}

fn number_or_nan(word: &[u8]) -> &[u8] {
    if str::from_utf8(word).is_ok_and(|word| word.parse::<f64>().is_ok()) { word } else { b"nan" }
}

/// The blocks of [`Records::tidy_for`], as one text.
struct Blocks {
    coming: Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.coming.recv().unwrap_or_default());
        }
        self.current.read(buffer)
    }
}
