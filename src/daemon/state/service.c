#include "daemon/state/service.h"

#include "daemon/util.h"

struct service service;

struct user *service_user(int64_t uid)
{
    struct user *user;
    HASH_FIND(hh, service.users, &uid, sizeof uid, user);
    if (!user) {
        user = NEW(struct user);
        user->uid = uid;
        HASH_ADD(hh, service.users, uid, sizeof uid, user);
    }
    return user;
}

struct user service_sum(int64_t owner)
{
    struct user sum = {0};
    for (const struct user *user = service.users; user; user = user->hh.next) {
        if (owner != STORE_ANYONE && owner != user->uid)
            continue;
        sum.connections += user->connections;
        sum.jobs += user->jobs;
        sum.stored.profiles += user->stored.profiles;
        sum.stored.pairs += user->stored.pairs;
    }
    return sum;
}

void service_forget_users(void)
{
    struct user *user = service.users, *next;
    HASH_CLEAR(hh, service.users);
    for (; user; user = next) {
        next = user->hh.next;
        free(user);
    }
}
