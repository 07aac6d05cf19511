/* The hash table of users. */
#include "daemon/state/users.h"

#include "daemon/util.h"

struct user *users_get(struct user **users, int64_t uid)
{
    struct user *user;
    HASH_FIND(hh, *users, &uid, sizeof uid, user);
    if (!user) {
        user = NEW(struct user);
        user->uid = uid;
        HASH_ADD(hh, *users, uid, sizeof uid, user);
    }
    return user;
}

void users_destroy(struct user **users)
{
    struct user *user = *users;
    HASH_CLEAR(hh, *users);
    while (user) {
        struct user *next = user->hh.next;
        free(user);
        user = next;
    }
}
