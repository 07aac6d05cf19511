/* The one place that calls libmunge. */
#include "daemon/net/credential.h"

#ifdef HAVE_MUNGE
#include <munge.h>
#include <string.h>

#include "daemon/util.h"

const bool credential_supported = true;

const char *credential_check(const char *munge_socket, const char *credential, const char *payload,
                             int64_t *uid)
{
    munge_ctx_t context = must(munge_ctx_create());
    munge_err_t status =
        *munge_socket ? munge_ctx_set(context, MUNGE_OPT_SOCKET, munge_socket) : EMUNGE_SUCCESS;
    void *carried = NULL;
    int length = 0;
    uid_t maker = (uid_t)-1;
    if (status == EMUNGE_SUCCESS)
        status = munge_decode(credential, context, &carried, &length, &maker, NULL);
    bool ours = carried && (size_t)length == strlen(payload) &&
                memcmp(carried, payload, (size_t)length) == 0;
    free(carried);
    munge_ctx_destroy(context);
    *uid = maker;
    if (status == EMUNGE_SOCKET)
        return "the daemon cannot reach its munged";
    if (status != EMUNGE_SUCCESS)
        return munge_strerror(status);
    return ours ? NULL : "the credential was made for another connection";
}
#else
const bool credential_supported = false;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
const char *credential_check(const char *munge_socket, const char *credential, const char *payload,
                             int64_t *uid)
{
    (void)munge_socket, (void)credential, (void)payload, (void)uid;
    return "this qremapd was built without MUNGE";
}
#endif
