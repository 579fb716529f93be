-- Format 1. A later format adds schema_2.sql, which migrates from this one.
-- Comments stand inside the statements, so that `sqlite3 FILE .schema` shows them.

CREATE TABLE device (
    -- One row for each kind of device under each driver. Query the view `devices`.
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    platform TEXT NOT NULL,
    driver TEXT NOT NULL,
    compute_units INTEGER NOT NULL,
    copy_gbps REAL, -- the best plain copy past the caches: bytes read and written each second
    UNIQUE (name, platform, driver, compute_units)
);

CREATE TABLE source (
    -- The winners' OpenCL, for people to read. The runtime never compiles text from here.
    hash TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE winner (
    -- The fastest verified variant for each size class. Query the views `best` and `kernels`.
    device_id INTEGER NOT NULL REFERENCES device,
    problem TEXT NOT NULL,  -- such as inclusive:sum:i32
    shape TEXT NOT NULL,    -- flat; along an axis tiny, short, long, narrow or wide
    count INTEGER NOT NULL, -- elements at the centre of the size class
    algorithm TEXT NOT NULL,
    params TEXT NOT NULL,       -- JSON; the runtime generates the kernel from these
    source_hash TEXT NOT NULL,  -- while that kernel has this hash, the winner counts as tuned
    default_hash TEXT NOT NULL, -- of the default's kernel, to notice a change in the templates
    restricted INTEGER NOT NULL, -- 1 if chosen under --algorithm, so that a plain run tunes again
    bytes INTEGER NOT NULL,     -- read and written by one call
    microseconds REAL NOT NULL, -- the median of one call, and beside it in the same run:
    default_microseconds REAL,  --   the template's default
    copy_microseconds REAL,     --   a copy of as many bytes; for reductions, a read-only pass
    host_microseconds REAL,     --   the host implementation, on one core
    transfer_microseconds REAL, --   what the device takes besides, on host arrays
    tuned_at TEXT NOT NULL,     -- UTC
    PRIMARY KEY (device_id, problem, shape, count)
);

CREATE TABLE trial (
    -- Every candidate tried, with its latest outcome. Query the view `trials`.
    device_id INTEGER NOT NULL REFERENCES device,
    problem TEXT NOT NULL,
    shape TEXT NOT NULL,
    count INTEGER NOT NULL,
    algorithm TEXT NOT NULL,
    params TEXT NOT NULL,
    source_hash TEXT NOT NULL, -- a resumed run reuses the trial while this still matches
    status TEXT NOT NULL CHECK (status IN ('ok', 'wrong', 'build_failed', 'crashed', 'timeout')),
    microseconds REAL, -- NULL unless the status is ok
    message TEXT,      -- what went wrong
    tried_at TEXT NOT NULL,
    PRIMARY KEY (device_id, problem, shape, count, algorithm, params)
);

CREATE VIEW devices AS
    -- The devices that have been tuned.
    SELECT name AS device, platform, driver, compute_units, round(copy_gbps, 1) AS copy_gbps
    FROM device;

CREATE VIEW best AS
    -- The winners and their speed.
    SELECT d.name AS device, problem, shape, count, algorithm, params,
           round(microseconds, 2) AS microseconds,
           round(bytes / microseconds / 1000, 1) AS gbps,
           round(100 * copy_microseconds / microseconds, 1) AS percent_of_copy,
           round(default_microseconds / microseconds, 2) AS speedup_over_default,
           tuned_at, d.driver
    FROM winner JOIN device d ON d.id = device_id
    ORDER BY d.id, problem, shape, count;

CREATE VIEW trials AS
    -- Every candidate: its time, or why it has none.
    SELECT d.name AS device, problem, shape, count, algorithm, params, status,
           round(microseconds, 2) AS microseconds, message, tried_at, d.driver
    FROM trial JOIN device d ON d.id = device_id;

CREATE VIEW kernels AS
    -- Each winner's OpenCL source.
    SELECT d.name AS device, problem, shape, count, s.text AS source, d.driver
    FROM winner JOIN device d ON d.id = device_id JOIN source s ON s.hash = source_hash;
