use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use crate::{Args, FromReply, Reply, Result, ToArgs, bail, wire};

/// Sends one command in RESP3.
pub fn command<T: FromReply>(address: SocketAddr, name: &str, args: impl ToArgs) -> Result<T> {
    let words = spell_out(name, args);
    let mut request = format!("HELLO 3\r\n*{}\r\n", words.len()).into_bytes();
    for word in words {
        write!(request, "${}\r\n", word.len())?;
        request.extend(word);
        request.extend(b"\r\n");
    }
    let mut connection = TcpStream::connect(address)?;
    connection.write_all(&request)?;

    let (mut replies, mut reply) = (BufReader::new(connection), Vec::new());
    transcode(&mut replies, &mut Vec::new())?;
    transcode(&mut replies, &mut reply)?;
    Reply(&reply).checked()?.read()
}

fn spell_out(name: &str, args: impl ToArgs) -> Vec<Vec<u8>> {
    let mut request = Args::default();
    request.start(name);
    args.write_args(&mut request);
    let (mut words, mut rest) = (Vec::new(), &request.encoded[..]);
    while !rest.is_empty() {
        let word;
        (word, rest) = wire::split(rest);
        words.push(match word[0] {
            wire::INT => Reply(word).int().to_string().into(),
            wire::DOUBLE => Reply(word).double().to_string().into(),
            _ => Reply(word).contents().into(),
        });
    }
    words
}

/// Reads a RESP3 value and appends it in the ABI's encoding, which has the same types under the
/// same first bytes.
fn transcode(replies: &mut BufReader<TcpStream>, out: &mut Vec<u8>) -> Result<()> {
    let mut line = Vec::new();
    replies.read_until(b'\n', &mut line)?;
    let [tag, ref bytes @ .., b'\r', b'\n'] = line[..] else {
        bail!("ERR the server closed the connection");
    };
    let text = String::from_utf8_lossy(bytes);
    match tag {
        wire::NULL => out.push(tag),
        wire::BOOL => out.extend([tag, u8::from(text == "t")]),
        wire::INT => wire::put_word(out, tag, text.parse::<i64>()?.to_le_bytes()),
        wire::DOUBLE => wire::put_word(out, tag, text.parse::<f64>()?.to_le_bytes()),
        wire::STATUS | wire::ERROR | wire::BIG_NUMBER => wire::put_text(out, tag, bytes),
        wire::BULK | wire::VERBATIM => {
            let length: usize = text.parse()?;
            let mut data = vec![0; length + "\r\n".len()];
            replies.read_exact(&mut data)?;
            wire::put_text(out, tag, &data[..length]);
        }
        _ => {
            let start = out.len();
            wire::put_header(out, tag, text.parse()?);
            for _ in 0..wire::children(&out[start..]) {
                transcode(replies, out)?;
            }
        }
    }
    Ok(())
}
