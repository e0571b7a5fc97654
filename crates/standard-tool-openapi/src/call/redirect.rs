//! Which redirects are followed.
//!
//! reqwest's own rules are a browser's: after a 301 or 302 a POST becomes a GET, whose answer would
//! read as the success of the write.

use http::{
    Method, StatusCode,
    header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION},
};
use reqwest::{Request, Response, Url};

pub(super) enum Step {
    Follow(Box<Request>),
    /// The rest of a sentence that starts with "the redirect to …".
    Refuse(&'static str),
    /// The response is no redirect.
    End,
}

/// Whether HTTP promises that the method changes nothing.
pub(crate) fn is_read(method: &Method) -> bool {
    method.is_safe() || method == "QUERY"
}

/// What follows a response to this request.
pub(super) fn next(mut request: Request, response: &Response) -> Step {
    let Some(url) = location(response) else {
        return Step::End;
    };
    match response.status() {
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND if !is_read(request.method()) => {
            return Step::Refuse(
                "was not followed; the write may have taken effect, so check before you repeat it",
            );
        }
        StatusCode::MOVED_PERMANENTLY
        | StatusCode::FOUND
        | StatusCode::TEMPORARY_REDIRECT
        | StatusCode::PERMANENT_REDIRECT => {}
        StatusCode::SEE_OTHER => ask_for_result(&mut request),
        _ => return Step::End,
    }
    // Any header, the query and the body may all hold credentials.
    if url.origin() != request.url().origin() {
        return Step::Refuse("leaves the API's origin, so it was not followed");
    }
    *request.url_mut() = url;
    Step::Follow(Box::new(request))
}

fn location(response: &Response) -> Option<Url> {
    let location = str::from_utf8(response.headers().get(LOCATION)?.as_bytes()).ok()?;
    response.url().join(location).ok()
}

/// A 303 says that the request was carried out, and where its result can be read.
fn ask_for_result(request: &mut Request) {
    if request.method() != Method::HEAD {
        *request.method_mut() = Method::GET;
    }
    *request.body_mut() = None;
    request.headers_mut().remove(CONTENT_TYPE);
    request.headers_mut().remove(CONTENT_LENGTH);
}
