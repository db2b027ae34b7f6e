//! The log of requests, and filters over it.

/// A request that the fake received.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The HTTP method.
    pub method: String,
    /// The path, without the query string.
    pub path: String,
    /// The query string.
    pub query: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: String,
    /// The GraphQL operation's name.
    pub operation: Option<String>,
    /// The top-level fields of a GraphQL mutation.
    pub mutations: Vec<String>,
    /// The GraphQL points that it was charged.
    pub points: u64,
    /// Whether it carried an `Authorization` header.
    pub authorized: bool,
    /// Whether it is a mutation, or a REST call other than `GET`, refused or not.
    pub is_write: bool,
    /// The status of the reply, if one was sent.
    pub status: Option<u16>,
}

impl Request {
    /// Whether it went to the GraphQL endpoint.
    pub fn is_graphql(&self) -> bool {
        matches!(self.path.as_str(), "/graphql" | "/api/graphql")
    }

    /// The value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// A short name to assert on: `mergePullRequest`, or `PUT /repos/o/r/pulls/1/merge`.
    pub fn name(&self) -> String {
        match (&self.mutations[..], &self.operation) {
            ([], Some(operation)) => operation.clone(),
            ([], None) => format!("{} {}", self.method, self.path),
            (mutations, _) => mutations.join("+"),
        }
    }
}

/// Picks the requests that a fault or a hook applies to: the next match only, unless told more.
pub struct When {
    filter: Box<dyn Fn(&Request) -> bool + Send>,
    skip: u64,
    times: u64,
}

impl When {
    /// Any request.
    pub fn any() -> Self {
        Self::matching(|_| true)
    }

    /// A GraphQL request.
    pub fn graphql() -> Self {
        Self::matching(Request::is_graphql)
    }

    /// Any request that is not GraphQL.
    pub fn rest() -> Self {
        Self::matching(|request| !request.is_graphql())
    }

    /// A read.
    pub fn read() -> Self {
        Self::matching(|request| !request.is_write)
    }

    /// A write.
    pub fn write() -> Self {
        Self::matching(|request| request.is_write)
    }

    /// A request with this text in its path, query string or body.
    pub fn containing(text: &str) -> Self {
        let text = text.to_owned();
        Self::matching(move |request| {
            [&request.path, &request.query, &request.body].iter().any(|part| part.contains(&text))
        })
    }

    /// A request that `filter` picks.
    pub fn matching(filter: impl Fn(&Request) -> bool + Send + 'static) -> Self {
        Self { filter: Box::new(filter), skip: 0, times: 1 }
    }

    /// Lets that many matches go by first.
    pub fn after(self, skip: u64) -> Self {
        Self { skip, ..self }
    }

    /// Applies to that many matches.
    pub fn times(self, times: u64) -> Self {
        Self { times, ..self }
    }

    /// Applies to every match.
    pub fn always(self) -> Self {
        self.times(u64::MAX)
    }

    /// Counts the request, and says whether it is one of those picked.
    pub(crate) fn fires(&mut self, request: &Request) -> bool {
        if self.times == 0 || !(self.filter)(request) {
            return false;
        }
        let fires = self.skip == 0;
        *(if fires { &mut self.times } else { &mut self.skip }) -= 1;
        fires
    }
}

/// The URLs of the API, and of the storage that job logs redirect to.
#[derive(Default)]
pub(crate) struct Origins {
    pub(crate) api: String,
    pub(crate) storage: String,
}
