/* Makes, finds, merges and removes branches, in an order that is safe to kill at any point. */
#include "ctl/run/branch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ctl/ctl.h"
#include "output/text.h"
#include "store/merge.h"

#define BRANCH_DRAFT ".draft"     /* the database, until it has been copied whole */
#define BRANCH_DAMAGED ".damaged" /* the claim of a branch that nobody should try again */

struct branch_path branch_file(const struct branch *branch, const char *suffix)
{
    struct branch_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", branch->folder, branch->name, suffix);
    return path;
}

static int is_claim(const struct dirent *entry)
{
    const char *suffix = strchr(entry->d_name, '.');
    return suffix && strcmp(suffix, BRANCH_CLAIM) == 0;
}

void branch_each(const char *folder, bool (*visit)(struct branch *, void *), void *context)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_claim, alphasort);
    bool more = true;
    for (int i = 0; i < count; i++) {
        struct branch branch = {.folder = folder, .claim = -1};
        const char *file = entries[i]->d_name;
        snprintf(branch.name, sizeof branch.name, "%.*s", (int)strcspn(file, "."), file);
        more = more && visit(&branch, context);
        free(entries[i]);
    }
    free(entries);
}

void branch_release(struct branch *branch)
{
    if (branch->claim >= 0)
        close(branch->claim);
    branch->claim = -1;
}

/* The run's daemon inherits the lock. Whoever held it before may have removed the file. */
static bool claim(struct branch *branch, int flags)
{
    struct branch_path path = branch_file(branch, BRANCH_CLAIM);
    branch->claim = open(path.text, O_RDWR | flags, S_IRUSR | S_IWUSR);
    if (branch->claim >= 0 && flock(branch->claim, LOCK_EX | LOCK_NB) == 0 &&
        access(path.text, F_OK) == 0)
        return true;
    int cause = errno;
    branch_release(branch);
    errno = cause;
    return false;
}

bool branch_claim_ended(struct branch *branch)
{
    return claim(branch, 0);
}

/* Until its claim is locked, a new branch looks ended to others. If one takes it, try again. */
bool branch_begin(struct branch *branch, const char *folder)
{
    *branch = (struct branch){.folder = folder, .claim = -1};
    for (int attempt = 0; attempt < CTL_CLAIM_ATTEMPTS; attempt++) {
        uint64_t unique = 0;
        size_t used = strftime(branch->name, sizeof branch->name, "%Y%m%d-%H%M%S-",
                               gmtime(&(time_t){time(NULL)}));
        if (getentropy(&unique, sizeof unique) != 0)
            break;
        snprintf(branch->name + used, sizeof branch->name - used, "%016" PRIx64, unique);
        if (claim(branch, O_CREAT | O_EXCL))
            return true;
    }
    text_error("cannot make and lock a file in %s: %s", folder, strerror(errno));
    return false;
}

static void remove_database(const struct branch *branch, const char *suffix)
{
    static const char *const companions[] = {"", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT(companions); i++) {
        char both[32];
        snprintf(both, sizeof both, "%s%s", suffix, companions[i]);
        unlink(branch_file(branch, both).text);
    }
}

/* The claim goes last, so that whatever a kill leaves behind is found again. */
static void remove_branch(const struct branch *branch)
{
    remove_database(branch, BRANCH_DATABASE);
    remove_database(branch, BRANCH_BASE);
    unlink(branch_file(branch, BRANCH_DRAFT).text);
    unlink(branch_file(branch, BRANCH_SOCKET).text);
    unlink(branch_file(branch, BRANCH_CLAIM).text);
}

/* Says why it failed. Close *store whatever the status. */
static enum store_status open_store(const char *path, bool check, struct store **store)
{
    char error[STORE_ERROR_SIZE];
    enum store_status status = store_open(path, store, error);
    if (status == STORE_OK && check)
        status = store_check(*store);
    if (status != STORE_OK)
        text_error("cannot use %s: %s", path, *store ? store_error(*store) : error);
    return status;
}

static bool copy(const char *from, bool check, const char *to)
{
    struct store *store;
    bool opened = open_store(from, check, &store) == STORE_OK;
    bool copied = opened && store_copy(store, to);
    if (opened && !copied)
        text_error("cannot use %s: %s", from, store_error(store));
    if (!copied)
        unlink(to);
    store_close(store);
    return copied;
}

bool branch_copy_base(const struct branch *branch, const char *database)
{
    return copy(database, false, branch_file(branch, BRANCH_BASE).text);
}

/* The slow check for corruption comes here, where no other run waits for it. */
bool branch_copy_database(const struct branch *branch)
{
    struct branch_path draft = branch_file(branch, BRANCH_DRAFT);
    if (copy(branch_file(branch, BRANCH_BASE).text, true, draft.text) &&
        rename(draft.text, branch_file(branch, BRANCH_DATABASE).text) == 0)
        return true;
    remove_database(branch, BRANCH_BASE);
    return false;
}

/* STORE_REFUSED means that the branch itself is at fault. */
static enum store_status merge_into(struct store *store, const struct branch *branch)
{
    struct store *base = NULL;
    struct store *run = NULL;
    enum store_status status = open_store(branch_file(branch, BRANCH_DATABASE).text, true, &run);
    if (status == STORE_OK)
        status = open_store(branch_file(branch, BRANCH_BASE).text, false, &base);
    if (status == STORE_OK && !store_merge(store, base, run, branch->name)) {
        text_error("cannot save a run: %s", store_error(store));
        status = STORE_FAILED;
    }
    store_close(base);
    store_close(run);
    return status;
}

void branch_say_kept(const struct branch *branch)
{
    text_error("what a run learned stays in %s, and a later qremapctl adds it",
               branch_file(branch, BRANCH_DATABASE).text);
}

bool branch_fold(const struct branch *branch, const char *database)
{
    struct branch_path learned = branch_file(branch, BRANCH_DATABASE);
    enum store_status status = STORE_OK;
    bool opened = true;
    if (access(learned.text, F_OK) == 0 || errno != ENOENT) {
        struct store *store;
        opened = open_store(database, true, &store) == STORE_OK;
        status = opened ? merge_into(store, branch) : STORE_FAILED;
        store_close(store);
    }
    if (status == STORE_OK) {
        remove_branch(branch);
    } else if (status == STORE_REFUSED) {
        rename(branch_file(branch, BRANCH_CLAIM).text, branch_file(branch, BRANCH_DAMAGED).text);
        text_error("what a run learned in %s is left out, and the files are kept", learned.text);
    } else {
        branch_say_kept(branch);
    }
    return opened;
}
