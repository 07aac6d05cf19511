/* The store's transactions and totals, on a real file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "store/internal.h"
#include "store/runs/batch.h"

static char path[] = "store-test-XXXXXX";
static struct store writer, *const store = &writer;

static int open_store(void **state)
{
    (void)state;
    writer = (struct store){0};
    store_open(store, path);
    return store->failure != STORE_OK;
}

static int remove_store(void **state)
{
    (void)state;
    store_close(store);
    return unlink(path);
}

static void save(struct store_key key, size_t pairs)
{
    struct qlearn_params params = qlearn_default_params(1, 0.5);
    struct qlearn *table = qlearn_create(&params);
    for (size_t i = 0; i < pairs; i++)
        qlearn_update(table, &(struct qlearn_transition){.state = i, .cost = 1.0 / 3});
    struct store_profile profile = {.key = key};
    store_profile_describe(&profile, table);
    store_save_profile(store, &profile);
    for (size_t i = 0; i < pairs; i++)
        store_save_pairs(store, &key, &(struct store_pair){i, qlearn_record_at(table, i)}, 1);
    qlearn_destroy(table);
}

static size_t count_profiles(struct store *reader, int64_t owner)
{
    struct store_profile found[4];
    store_begin_read(reader);
    size_t count = store_list_profiles(reader, owner, &(struct store_key){0}, found, 4);
    assert_true(store_end(reader));
    return count;
}

static void test_readers_see_only_whole_commits(void **state)
{
    (void)state;
    struct store reader;
    store_open_reader(&reader, store);
    store_begin_write(store);
    save((struct store_key){1, "a"}, 3);
    save((struct store_key){2, "a"}, 3);
    assert_int_equal(count_profiles(&reader, STORE_ANYONE), 0);
    assert_true(store_end(store));
    assert_int_equal(count_profiles(&reader, STORE_ANYONE), 2);
    assert_int_equal(count_profiles(&reader, 2), 1);
    store_close(&reader);
}

static bool save_two(void)
{
    store_begin_write(store);
    save((struct store_key){1, "small"}, 1);
    save((struct store_key){1, "large"}, 5000);
    return store_end(store);
}

static void test_a_full_database_rolls_back_all_and_recovers(void **state)
{
    (void)state;
    sql_script(store, "PRAGMA max_page_count = 20");
    assert_false(save_two());
    assert_string_equal(store->error, "database or disk is full");
    assert_int_equal(count_profiles(store, 1), 0);
    sql_script(store, "PRAGMA max_page_count = 1000");
    assert_true(save_two());
    assert_int_equal(count_profiles(store, 1), 2);
}

static void note_usage(void *totals, int64_t owner, uint64_t profiles, uint64_t pairs)
{
    ((uint64_t(*)[2])totals)[owner][0] = profiles;
    ((uint64_t(*)[2])totals)[owner][1] = pairs;
}

static void test_usage_follows_every_change(void **state)
{
    (void)state;
    store_begin_write(store);
    save((struct store_key){0, "grows"}, 2);
    save((struct store_key){0, "grows"}, 5);
    save((struct store_key){0, "stays"}, 1);
    save((struct store_key){1, "goes"}, 7);
    store_delete_profile(store, &(struct store_key){1, "goes"});
    uint64_t totals[2][2] = {0}, expected[2][2] = {{2, 6}, {0, 0}};
    store_list_usage(store, note_usage, totals);
    assert_memory_equal(totals, expected, sizeof totals);
    assert_int_equal(sql_run(store, "SELECT count(*) FROM pairs", ""), 6);
    assert_true(store_end(store));
}

/* A batch that was cut short would get a valid checksum, and no merge could read its log. */
static void test_a_batch_is_whole_or_refused_when_memory_runs_out(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its allocator ends the process */
#endif
    enum { BYTES = 32 << 20 };
    struct batch_change change = {.trace = {calloc(1, BYTES), BYTES / sizeof(uint32_t)}};
    struct rlimit usual;
    size_t size;
    getrlimit(RLIMIT_DATA, &usual);
    setrlimit(RLIMIT_DATA, &(struct rlimit){BYTES + BYTES / 2, usual.rlim_max});
    char *bytes = batch_encode(&change, &size);
    setrlimit(RLIMIT_DATA, &usual);
    assert_true(!bytes || size > BYTES);
    free(bytes);
    free(change.trace.words);
}

int main(void)
{
    close(mkstemp(path));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_readers_see_only_whole_commits, open_store,
                                        remove_store),
        cmocka_unit_test_setup_teardown(test_a_full_database_rolls_back_all_and_recovers,
                                        open_store, remove_store),
        cmocka_unit_test_setup_teardown(test_usage_follows_every_change, open_store, remove_store),
        cmocka_unit_test(test_a_batch_is_whole_or_refused_when_memory_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
