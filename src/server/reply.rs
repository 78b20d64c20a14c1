//! A reply's body on its way out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body as HttpBody, Frame, SizeHint};
use tonic::{Status, body::Body};

use super::{call::Call, stall};
use crate::error::Error;

/// hyper buffers whatever it is handed, so a large reply goes in pieces. The rest stays here,
/// under the call's lease and the stall watchdog.
const PIECE: usize = 64 << 10;

/// A gRPC body that reports its status to its call, and turns a panic into `INTERNAL`.
pub struct Reported {
    pub body: Body,
    pub call: Call,
}

impl HttpBody for Reported {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let polled = catch_unwind(AssertUnwindSafe(|| {
            Pin::new(&mut self.body).poll_frame(context)
        }));
        let polled = polled.unwrap_or_else(|_| {
            self.body = Body::empty();
            let mut trailers = http::HeaderMap::new();
            let added = Status::from(Error::panicked()).add_header(&mut trailers);
            Poll::Ready(Some(added.map(|()| Frame::trailers(trailers))))
        });
        if let Poll::Ready(Some(Ok(frame))) = &polled
            && let Some(trailers) = frame.trailers_ref()
        {
            self.call.note_status(trailers);
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// Any body, handed over at its reader's pace. It holds `G` until the last piece is gone.
pub struct Paced<G> {
    body: Body,
    rest: Bytes,
    _guard: G,
}

impl<G> Paced<G> {
    pub fn new(body: Body, guard: G) -> Self {
        Self {
            body,
            rest: Bytes::new(),
            _guard: guard,
        }
    }
}

impl<G: Unpin> HttpBody for Paced<G> {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if self.rest.is_empty() {
            match Pin::new(&mut self.body).poll_frame(context) {
                Poll::Ready(Some(Ok(frame))) if frame.is_data() => {
                    self.rest = frame.into_data().unwrap_or_default();
                }
                other => {
                    stall::waiting_for_reader(false);
                    return other;
                }
            }
        }
        stall::waiting_for_reader(true);
        let length = self.rest.len().min(PIECE);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let exact = self.body.size_hint().exact();
        exact.map_or_else(SizeHint::new, |size| {
            SizeHint::with_exact(size + self.rest.len() as u64)
        })
    }
}

impl<G> Drop for Paced<G> {
    fn drop(&mut self) {
        stall::waiting_for_reader(false);
    }
}
