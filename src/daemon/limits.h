/* The daemon's fixed limits and intervals. docs/protocol.md states those that clients can meet. */
#ifndef QREMAP_DAEMON_LIMITS_H
#define QREMAP_DAEMON_LIMITS_H

enum {
    /* Messages */
    MAX_LINE_BYTES = 8 << 20,
    MAX_PARSED_BYTES = 64 << 20,
    MAX_BATCH_REQUESTS = 32768,
    SHORT_LINE_BYTES = 32 << 10, /* a longer line is parsed off the event loop */
    LONG_LINE_CHUNK_BYTES = 512 << 10,
    MAX_HANDSHAKE_BYTES = 4 << 10,

    /* Fairness: what one connection may do before the others have their turn */
    READ_BYTES = 32 << 10,
    READ_AHEAD_BYTES = 16 << 10,
    TURN_REQUESTS = 32, /* few enough that a client with a full pipeline works while we do */
    TURN_REPLY_BYTES = 16 << 10,

    /* Buffers */
    MAX_UNREAD_BYTES = 4 << 20,
    USER_BUFFER_BYTES = 64 << 20,       /* past this, no long lines and no queue of replies */
    USER_BUFFER_HARD_BYTES = 128 << 20, /* past this, connections that hold much are closed */
    MUCH_BUFFERED_BYTES = 8 << 10,

    /* Pages, each about a millisecond of work */
    PAGE_ENTRIES = 500,
    PAGE_ROWS = 500,
    PAGE_NUMBERS = 2000,
    PAGE_ITEMS = 100,
    PAGE_BACKUP_BYTES = 128 << 10,
    MAX_IMPORT_ROWS = 2000,

    /* A user's exports and backups in progress */
    MAX_USER_SNAPSHOTS = 8,
    MAX_USER_LARGE_SNAPSHOTS = 2,
    SMALL_SNAPSHOT_PAIRS = 1 << 14,
    HISTORY_AS_PAIRS = 500, /* what a profile's jobs can take on disk */

    MAX_USER_RANKS = 1 << 20, /* whose loads are followed, for `weights` */

    /* Profiles kept in memory while nothing uses them */
    IDLE_PROFILES = 1024,
    IDLE_PAIRS = 2 << 20,
    EVICTIONS_A_TURN = 32,
    LARGE_TABLE_PAIRS = 4096, /* a larger table takes long to load and to free */

    /* Saving */
    SAVE_DELAY_MS = 400,
    SAVE_RETRY_MS = 1000,
    FINAL_SAVE_ATTEMPTS = 5,
    FLOOD_PAIRS = 1 << 14,  /* unsaved in one table; then `learn` waits for the disk */
    STAGED_PAIRS = 1 << 12, /* the same for `import.add`, over all imports */
    SWEEP_PAIRS = 1 << 14,  /* discarded ones that a batch deletes */

    /* Under a cap on memory. The sizes are estimates on the high side. */
    MEMORY_HEADROOM_BYTES = 96 << 20,
    MEMORY_UNCHECKED_BYTES = 512 << 10,
    UNHEALTHY_SECONDS = 10, /* after a refusal */
    PARSING_GROWTH = 64,    /* of a line of short numbers, while its arrays double */
    CONNECTION_BYTES = 8 << 10,
    JOB_BYTES = 8 << 10,
    PROFILE_BYTES = 64 << 10,
    PAIR_BYTES = 256,
    LOADING_BYTES = 1 << 20, /* what a reader's thread takes before it looks for room */
    JSON_NUMBER_BYTES = 128, /* a value, and its text on the way out */

    /* Descriptors */
    RESERVED_DESCRIPTORS = 32, /* kept from clients, for the database */
    ACCEPTS_A_TURN = 64,
    ACCEPT_RETRY_MS = 250,
    MAX_HANDSHAKES = 4096,

    LOG_LINES_A_SECOND = 20,
};

/* Sums in single precision, or few printed digits, can put a mean this far above the max. */
#define MEAN_TOLERANCE 1.01

#endif
