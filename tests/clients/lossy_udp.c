/* A library for LD_PRELOAD that loses chosen UDP datagrams of its process. lossy.py chooses them. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

/* How long the losses go on after the first. By default, a server waits only 0.1 s for a client. */
static const double LOSS_DURATION_S = 0.3;

/* A datagram that is sent, or received, is lost if it holds these bytes. */
const char *_Atomic lose_sent;
const char *_Atomic lose_received;
/* It is zero until a datagram has been lost. */
_Atomic double first_loss_s;

static bool is_lost(const void *datagram, ssize_t size, const char *bytes) {
    if (!bytes || size <= 0 || !memmem(datagram, size, bytes, strlen(bytes))) {
        return false;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double now_s = now.tv_sec + now.tv_nsec * 1e-9;
    if (first_loss_s == 0) {
        first_loss_s = now_s;
    }
    return now_s - first_loss_s < LOSS_DURATION_S;
}

ssize_t sendto(int socket, const void *datagram, size_t size, int flags, const struct sockaddr *to, socklen_t to_size) {
    if (is_lost(datagram, size, lose_sent)) {
        return size;
    }
    __typeof__(sendto) *real_sendto = dlsym(RTLD_NEXT, "sendto");
    return real_sendto(socket, datagram, size, flags, to, to_size);
}

ssize_t recvfrom(int socket, void *buffer, size_t capacity, int flags, struct sockaddr *from, socklen_t *from_size) {
    __typeof__(recvfrom) *real_recvfrom = dlsym(RTLD_NEXT, "recvfrom");
    ssize_t size;
    do {
        size = real_recvfrom(socket, buffer, capacity, flags, from, from_size);
    } while (is_lost(buffer, size, lose_received));
    return size;
}

/* Fast DDS 3 sends a datagram in pieces. */
ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    ssize_t size = 0;
    int is_dropped = 0;
    for (size_t piece = 0; piece < message->msg_iovlen; piece++) {
        const struct iovec *part = &message->msg_iov[piece];
        size += part->iov_len;
        is_dropped = is_dropped || is_lost(part->iov_base, part->iov_len, lose_sent);
    }
    if (is_dropped) {
        return size;
    }
    __typeof__(sendmsg) *real_sendmsg = dlsym(RTLD_NEXT, "sendmsg");
    return real_sendmsg(socket, message, flags);
}
