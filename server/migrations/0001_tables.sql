-- For both databases. SERIAL_KEY stands for each one's own kind of counter. Times are milliseconds since 1970.

CREATE TABLE people (
    id SERIAL_KEY,
    provider TEXT NOT NULL,
    -- A local login, or an OIDC issuer and subject.
    subject TEXT NOT NULL,
    login TEXT NOT NULL,
    name TEXT NOT NULL,
    password_hash TEXT NOT NULL DEFAULT '',
    admin BIGINT NOT NULL DEFAULT 0,
    disabled BIGINT NOT NULL DEFAULT 0,
    -- JSON: the provider's groups at the last sign-in.
    oidc_groups TEXT NOT NULL DEFAULT '[]',
    signed_in_at BIGINT NOT NULL DEFAULT 0,
    UNIQUE (provider, subject)
);

CREATE TABLE memberships (
    person_id BIGINT NOT NULL REFERENCES people (id),
    team TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (person_id, team)
);

-- Sessions, API tokens and one-time links. Only the hash of each is kept.
CREATE TABLE credentials (
    id SERIAL_KEY,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    person_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_of_person ON credentials (person_id);

CREATE TABLE proposals (
    id SERIAL_KEY,
    -- Every change compares and raises it, so of two racing changes one fails.
    version BIGINT NOT NULL,
    team TEXT NOT NULL,
    connection TEXT NOT NULL,
    cluster TEXT NOT NULL,
    state TEXT NOT NULL,
    author_id BIGINT NOT NULL REFERENCES people (id),
    -- Whose move it is: 'author', 'reviewers' or nobody's.
    waits_for TEXT NOT NULL,
    -- The title and the pool's name in lower case.
    words TEXT NOT NULL,
    -- JSON: what a list shows, and the rest.
    summary TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX proposals_by_state ON proposals (state, id);
CREATE INDEX proposals_by_cluster ON proposals (cluster, id);
CREATE INDEX proposals_by_team ON proposals (team, id);
CREATE INDEX proposals_waiting ON proposals (waits_for, id);

CREATE TABLE revisions (
    proposal_id BIGINT NOT NULL REFERENCES proposals (id),
    number BIGINT NOT NULL,
    author_id BIGINT NOT NULL REFERENCES people (id),
    at BIGINT NOT NULL,
    document TEXT NOT NULL,
    successor TEXT NOT NULL,
    PRIMARY KEY (proposal_id, number)
);

CREATE TABLE approvals (
    proposal_id BIGINT NOT NULL REFERENCES proposals (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    digest TEXT NOT NULL,
    at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (proposal_id, person_id)
);

CREATE TABLE comments (
    id SERIAL_KEY,
    proposal_id BIGINT NOT NULL REFERENCES proposals (id),
    author_id BIGINT NOT NULL REFERENCES people (id),
    at BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    path TEXT NOT NULL,
    body TEXT NOT NULL,
    resolved BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX comments_of_proposal ON comments (proposal_id, id);

CREATE TABLE jobs (
    proposal_id BIGINT PRIMARY KEY REFERENCES proposals (id),
    actor_id BIGINT NOT NULL REFERENCES people (id),
    cluster TEXT NOT NULL,
    -- The cluster, from the first claim until the job ends or waits: one apply at a time on each.
    held_cluster TEXT UNIQUE,
    -- Raised by each claim, so that a replica that lost the job can no longer write.
    fence BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    waiting BIGINT NOT NULL DEFAULT 0,
    checkpoint TEXT NOT NULL
);

-- Each pool as the last apply left it, to tell drift by.
CREATE TABLE applied_pools (
    cluster TEXT NOT NULL,
    pool TEXT NOT NULL,
    proposal_id BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (cluster, pool)
);

CREATE TABLE templates (
    team TEXT NOT NULL,
    name TEXT NOT NULL,
    template TEXT NOT NULL,
    PRIMARY KEY (team, name)
);

CREATE TABLE deliveries (
    id SERIAL_KEY,
    webhook TEXT NOT NULL,
    body TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT NOT NULL
);

CREATE TABLE audit (
    id SERIAL_KEY,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    team TEXT NOT NULL,
    -- 0 for none.
    proposal_id BIGINT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_of_proposal ON audit (proposal_id, id);
