//! Reading a list to its end.
//!
//! Only `X-Total-Count` tells where that is: most lists have no `Link` header, a server may cut
//! pages shorter than asked, and some lists ignore `page` and repeat themselves.

use std::collections::HashSet;
use std::hash::Hash;

use serde::de::DeserializeOwned;

use super::{Gitea, wire};
use crate::ForgeError;
use crate::http::Request;
use crate::length::check_length;

const PAGE_SIZE: usize = 50;
const ATTEMPTS: usize = 3;

/// An entry of a paged list.
pub(super) trait Row: Sized {
    /// The body of one page.
    type Page: DeserializeOwned + Into<Option<Vec<Self>>>;
    /// Whether the total includes rows that the token is not shown.
    const SOME_ARE_HIDDEN: bool = false;

    /// What makes it the same row on another page.
    fn key(&self) -> impl Eq + Hash + use<Self>;
}

pub(super) struct Page<T> {
    pub(super) rows: Vec<T>,
    pub(super) total: Option<usize>,
}

/// The rows that were read, and why that is not all of them.
pub(super) struct Listing<T> {
    pub(super) rows: Vec<T>,
    pub(super) failure: Option<ForgeError>,
}

impl<T> Listing<T> {
    pub(super) fn whole(self) -> Result<Vec<T>, ForgeError> {
        self.failure.map_or(Ok(self.rows), Err)
    }
}

impl Gitea {
    pub(super) fn list<T: Row>(&self, request: impl Fn() -> Request) -> Listing<T> {
        self.list_by_page(request, |_| ())
    }

    /// The same, and shows each page as it comes. A row may be shown twice.
    pub(super) fn list_by_page<T: Row>(
        &self,
        request: impl Fn() -> Request,
        show: impl Fn(&[T]),
    ) -> Listing<T> {
        collect(|number| self.page(request(), number).inspect(|page| show(&page.rows)))
    }

    pub(super) fn page<T: Row>(&self, list: Request, number: usize) -> Result<Page<T>, ForgeError> {
        self.counted_page(&list.query("limit", PAGE_SIZE).query("page", number))
    }

    pub(super) fn counted_page<T: Row>(&self, request: &Request) -> Result<Page<T>, ForgeError> {
        let page = self.http.exchange(request, |reply| {
            if reply.status == 404 {
                return Ok(None);
            }
            let reply = reply.success()?;
            Ok(Some(Page {
                rows: reply.json::<T::Page>()?.into().unwrap_or_default(),
                total: reply.header("x-total-count").and_then(|total| total.parse().ok()),
            }))
        })?;
        page.ok_or_else(|| self.absent(request))
    }
}

fn collect<T: Row>(page: impl Fn(usize) -> Result<Page<T>, ForgeError>) -> Listing<T> {
    let mut rows = Vec::new();
    for _ in 0..ATTEMPTS {
        rows.clear();
        match walk(&page, &mut rows) {
            Ok(true) => return Listing { rows, failure: None },
            Ok(false) => {}
            Err(error) => return Listing { rows, failure: Some(error) },
        }
    }
    let failure = ForgeError::Interrupted("a list kept changing between its pages".to_owned());
    Listing { rows, failure: Some(failure) }
}

/// Reads every page once, and says whether no row can have slipped between two of them.
fn walk<T: Row>(
    page: &impl Fn(usize) -> Result<Page<T>, ForgeError>,
    rows: &mut Vec<T>,
) -> Result<bool, ForgeError> {
    let mut keys = HashSet::new();
    let mut earlier_total = None;
    for number in 1.. {
        check_length(rows.len())?;
        let Page { rows: fresh, total } = page(number)?;
        let before = rows.len();
        rows.extend(fresh.into_iter().filter(|row| keys.insert(row.key())));
        let is_exhausted = rows.len() == before;
        match total {
            Some(total) if earlier_total > Some(total) => break,
            Some(total) if rows.len() >= total => return Ok(true),
            Some(_) if is_exhausted => return Ok(T::SOME_ARE_HIDDEN),
            None if is_exhausted => return Ok(true),
            _ => earlier_total = total,
        }
    }
    Ok(false)
}

macro_rules! rows_keyed_by {
    ($($type:ty => $key:ident),*) => {$(
        impl Row for $type {
            type Page = Option<Vec<Self>>;

            fn key(&self) -> impl Eq + Hash + use<> {
                self.$key.clone()
            }
        }
    )*};
}
rows_keyed_by!(
    wire::Pull => number,
    wire::Comment => id,
    wire::User => id,
    wire::ChangedFile => filename
);

impl Row for wire::Review {
    type Page = Option<Vec<Self>>;
    /// Other people's drafts.
    const SOME_ARE_HIDDEN: bool = true;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    rows_keyed_by!(Item => id);

    #[derive(serde::Deserialize)]
    struct Item {
        id: u16,
    }

    /// Reads from a server that gives these pages in turn, and then fails.
    fn read(replies: &[(&[u16], Option<usize>)]) -> (Vec<u16>, bool) {
        let replies = RefCell::new(replies.iter());
        let listing = collect(|_| {
            let &(ids, total) = replies.borrow_mut().next().ok_or(ForgeError::HeadKeptMoving)?;
            Ok(Page { rows: ids.iter().map(|&id| Item { id }).collect(), total })
        });
        (listing.rows.iter().map(|item| item.id).collect(), listing.failure.is_none())
    }

    #[test]
    fn short_pages_are_read_until_the_total_is_reached() {
        assert_eq!(read(&[(&[1, 2], Some(3)), (&[3], Some(3))]), (vec![1, 2, 3], true));
    }

    #[test]
    fn without_a_total_a_page_with_nothing_new_ends_the_list() {
        assert_eq!(read(&[(&[1, 2], None), (&[1, 2], None)]), (vec![1, 2], true));
    }

    #[test]
    fn a_failed_page_keeps_the_earlier_ones_and_is_not_whole() {
        assert_eq!(read(&[(&[1, 2], Some(3))]), (vec![1, 2], false));
    }

    #[test]
    fn a_row_that_jumps_to_an_earlier_page_is_found_by_starting_again() {
        let total = Some(3);
        let pages: [&[u16]; 5] = [&[1, 2], &[2], &[], &[3, 1], &[2]];
        assert_eq!(read(&pages.map(|page| (page, total))), (vec![3, 1, 2], true));
    }

    #[test]
    fn a_row_that_slides_back_after_a_deletion_is_found_by_starting_again() {
        let replies: [(&[u16], _); 4] =
            [(&[1, 2], Some(4)), (&[4], Some(3)), (&[2, 3], Some(3)), (&[4], Some(3))];
        assert_eq!(read(&replies), (vec![2, 3, 4], true));
    }

    #[test]
    fn a_list_that_always_has_more_is_given_up() {
        let listing =
            collect(|id| Ok(Page { rows: vec![Item { id: id.try_into().unwrap() }], total: None }));
        assert_eq!((listing.rows.len(), listing.failure.is_some()), (20_000, true));
    }

    #[test]
    fn a_list_that_never_reaches_its_total_is_not_whole() {
        let attempt: [(&[u16], _); 2] = [(&[1], Some(2)), (&[], Some(2))];
        assert_eq!(read(&attempt.repeat(ATTEMPTS)), (vec![1], false));
    }
}
