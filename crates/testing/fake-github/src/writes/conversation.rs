//! Comments, replies, resolving and review requests.

use super::{Writer, Written, refuse_if};

const LONGEST_BODY: usize = 65_536;

pub(super) fn fits(body: &str) -> Written {
    let too_long = body.chars().count() > LONGEST_BODY;
    refuse_if(too_long, 422, "Body is too long (maximum is 65536 characters)")
}

fn is_comment(body: &str) -> Written {
    refuse_if(body.trim().is_empty(), 422, "Body can't be blank")?;
    fits(body)
}

impl Writer<'_> {
    /// Returns the comment's id.
    pub(crate) fn comment(&mut self, number: u64, body: &str) -> Written<u64> {
        self.may_say(number, body)?;
        Ok(self.repo.pr(number).comment(&self.caller.login, body).id)
    }

    pub(crate) fn open_thread(
        &mut self,
        number: u64,
        path: &str,
        line: Option<u64>,
        body: &str,
    ) -> Written {
        self.may_say(number, body)?;
        self.repo.pr(number).thread(&self.caller.login, path, 1, body).line = line;
        Ok(())
    }

    /// Replies in the thread at that index, and returns the reply's id.
    pub(crate) fn reply(&mut self, number: u64, thread: usize, body: &str) -> Written<u64> {
        self.may_say(number, body)?;
        Ok(self.repo.pr(number).reply(thread, &self.caller.login, body).id)
    }

    /// Edits the conversation comment at that index, or with no body deletes it.
    pub(crate) fn edit_comment(
        &mut self,
        number: u64,
        index: usize,
        body: Option<&str>,
    ) -> Written {
        self.require_author_or_writer(&self.repo.pulls[&number].comments[index].author)?;
        body.map_or(Ok(()), is_comment)?;
        let comments = &mut self.repo.pull_mut(number).comments;
        match body {
            Some(body) => _ = comments[index].edit(body),
            None => _ = comments.remove(index),
        }
        Ok(())
    }

    pub(crate) fn set_resolved(&mut self, number: u64, thread: usize, resolved: bool) -> Written {
        self.require_author_or_writer(&self.repo.pulls[&number].author)?;
        self.repo.pull_mut(number).threads[thread].resolved_by =
            resolved.then(|| self.caller.login.clone());
        Ok(())
    }

    /// Asks for reviews, beside those already awaited or in their place.
    pub(crate) fn request_reviews(
        &mut self,
        number: u64,
        reviewers: &[String],
        keep: bool,
    ) -> Written {
        self.require_write_access()?;
        let mut pr = self.repo.pr(number);
        refuse_if(
            reviewers.contains(&pr.author),
            422,
            "Review cannot be requested from pull request author.",
        )?;
        pr.review_requests.retain(|_| keep);
        for reviewer in reviewers {
            pr.request_review(reviewer);
        }
        Ok(())
    }

    fn may_say(&self, number: u64, body: &str) -> Written {
        self.require_unarchived()?;
        let locked = self.repo.pulls[&number].locked && !self.repo.can_write();
        refuse_if(locked, 403, "Unable to create comment because issue is locked.")?;
        is_comment(body)
    }
}
