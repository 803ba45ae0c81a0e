//! What can be told of a JSON-RPC message in one pass and fixed memory, whether or not it is JSON.

use serde_json::value::RawValue;

/// Enough for a name and any sensible id.
const MAX_MEMBER_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Outline {
    /// If it is a string or a number.
    pub id: Option<Box<RawValue>>,
    pub values: usize,
    pub deepest: usize,
    has_id: bool,
    has_method: bool,
    has_outcome: bool,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the outermost object's member that is being read.
    member: Vec<u8>,
}

impl Outline {
    pub fn take(&mut self, byte: u8) {
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
        } else {
            match byte {
                b'"' => self.is_in_string = true,
                b'{' | b'[' => {
                    self.values += 1;
                    self.depth += 1;
                    self.deepest = self.deepest.max(self.depth);
                    if self.depth == 1 {
                        return self.member.clear();
                    }
                }
                b'}' | b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    if self.depth == 0 {
                        return self.end_member();
                    }
                }
                b',' => {
                    self.values += 1;
                    if self.depth == 1 {
                        return self.end_member();
                    }
                }
                _ => {}
            }
        }
        if self.member.len() < MAX_MEMBER_BYTES {
            self.member.push(byte);
        }
    }

    pub fn is_request(&self) -> bool {
        self.has_id && self.has_method
    }

    /// Whether it is a response, or a notification that was read to its end.
    pub fn is_one_way(&self) -> bool {
        let is_whole = self.depth == 0 && !self.is_in_string;
        if self.has_method { is_whole && !self.has_id } else { self.has_outcome }
    }

    fn end_member(&mut self) {
        let mut names = serde_json::Deserializer::from_slice(&self.member).into_iter::<String>();
        let name = names.next().and_then(Result::ok);
        let value = self.member[names.byte_offset()..].trim_ascii().strip_prefix(b":");
        match name.as_deref().zip(value) {
            Some(("id", value)) => {
                let is_whole = self.member.len() < MAX_MEMBER_BYTES;
                let is_plain = matches!(value.trim_ascii(), [b'"' | b'-' | b'0'..=b'9', ..]);
                self.id = serde_json::from_slice(value).ok().filter(|_| is_whole && is_plain);
                self.has_id = true;
            }
            Some(("method", _)) => self.has_method = true,
            Some(("result" | "error", _)) => self.has_outcome = true,
            _ => {}
        }
        self.member.clear();
    }
}
