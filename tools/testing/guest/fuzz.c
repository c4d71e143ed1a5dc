// SPDX-License-Identifier: GPL-2.0
/*
 * netlink-fuzz PROTOCOL SEED COUNT SECRET REQUEST...
 *
 * Send COUNT mutations of the REQUESTs, which are valid and in hex. Print, as JSON,
 * how many got each errno, and how many replies had the 64-bit number SECRET.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hex.h"

#define MAX_ATTRS	12
#define MAX_PAYLOAD	96
#define MAX_REQUESTS	64
#define MAX_ERRNO	4096
#define ATTR_TYPES	112

struct attr {
	uint16_t type;
	uint16_t size;
	/* Added to the length that the attribute claims. */
	int lie;
	uint8_t payload[MAX_PAYLOAD];
};

struct request {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	int num_attrs;
	struct attr attrs[MAX_ATTRS];
	/* How many bytes are missing at the end. */
	int cut;
};

static struct request corpus[MAX_REQUESTS];
static int corpus_size, protocol;
static unsigned long errnos[MAX_ERRNO], secrets;
static uint64_t secret;

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static void parse(struct request *request, const char *hex)
{
	uint32_t words[256] = {};
	uint8_t *bytes = (void *)words, *at = bytes + NLMSG_HDRLEN;
	size_t size = from_hex(words, sizeof(words), hex);

	memcpy(&request->header, bytes, NLMSG_HDRLEN);
	if (protocol == NETLINK_GENERIC) {
		memcpy(&request->genl, at, GENL_HDRLEN);
		at += GENL_HDRLEN;
	}
	for (; at < bytes + size; at += NLA_ALIGN(((struct nlattr *)at)->nla_len)) {
		struct attr *attr = &request->attrs[request->num_attrs++];

		attr->type = ((struct nlattr *)at)->nla_type;
		attr->size = ((struct nlattr *)at)->nla_len - NLA_HDRLEN;
		memcpy(attr->payload, at + NLA_HDRLEN, attr->size);
	}
}

static void mutate_word(struct attr *attr)
{
	static const uint32_t edges[] = {
		0, 1, 2, 3, 63, 64, 255, 256, 0xffff, 0xffffff, 0x7fffffff, 0x80000000, 0xffffffff,
	};
	uint8_t *at = attr->payload + 4 * below(attr->size / 4 ?: 1);
	uint32_t word;

	memcpy(&word, at, sizeof(word));
	switch (below(4)) {
	case 0:
		word = edges[below(sizeof(edges) / sizeof(*edges))];
		break;
	case 1:
		word += below(5) - 2;
		break;
	case 2:
		word ^= 1U << below(32);
		break;
	default:
		word = below(ATTR_TYPES);
	}
	memcpy(at, &word, sizeof(word));
}

static void mutate_attr(struct request *request, struct attr *attr)
{
	switch (below(12)) {
	case 0:
		*attr = request->attrs[--request->num_attrs];
		break;
	case 1:
		attr->type = below(ATTR_TYPES);
		break;
	case 2:
		attr->type ^= below(2) ? NLA_F_NESTED : 1 << below(16);
		break;
	case 3:
		attr->size = below(below(2) ? 10 : MAX_PAYLOAD);
		break;
	case 4:
		attr->lie = below(2) ? below(17) - 8 : below(0x10000);
		break;
	default:
		mutate_word(attr);
	}
}

/* The command stays one of the corpus, lest we delete the devices. */
static void mutate(struct request *request)
{
	const struct request *other = &corpus[below(corpus_size)];
	unsigned int choice = below(16);

	if (choice == 0) {
		request->header.nlmsg_type = other->header.nlmsg_type;
		request->genl.cmd = below(8) ? other->genl.cmd : below(256);
	} else if (choice == 1) {
		request->header.nlmsg_flags ^= below(2) ? NLM_F_DUMP : 2 << below(15);
	} else if (choice == 2) {
		request->cut = below(12);
		request->genl.version = below(4);
	} else if (choice < 6 && other->num_attrs && request->num_attrs < MAX_ATTRS) {
		request->attrs[request->num_attrs++] = other->attrs[below(other->num_attrs)];
	} else if (request->num_attrs) {
		mutate_attr(request, &request->attrs[below(request->num_attrs)]);
	}
}

static size_t encode(const struct request *request, uint8_t *bytes)
{
	struct nlmsghdr *header = memcpy(bytes, &request->header, NLMSG_HDRLEN);
	uint8_t *at = bytes + NLMSG_HDRLEN;

	if (protocol == NETLINK_GENERIC)
		at = mempcpy(at, &request->genl, GENL_HDRLEN);
	for (int i = 0; i < request->num_attrs; i++) {
		const struct attr *attr = &request->attrs[i];
		struct nlattr head = { NLA_HDRLEN + attr->size + attr->lie, attr->type };

		at = mempcpy(mempcpy(at, &head, NLA_HDRLEN), attr->payload, NLA_ALIGN(attr->size));
	}

	header->nlmsg_flags |= NLM_F_ACK;
	header->nlmsg_len = at - bytes - request->cut;
	if (header->nlmsg_len < NLMSG_HDRLEN)
		header->nlmsg_len = NLMSG_HDRLEN;
	return header->nlmsg_len;
}

/* Returns whether that was the last datagram. The kernel answers before send() returns. */
static bool receive(int sock, unsigned long serial)
{
	static uint32_t buffer[2048];
	int size = recv(sock, buffer, sizeof(buffer), MSG_DONTWAIT);

	if (size < 0)
		err(1, "request %lu has no answer", serial);
	secrets += !!memmem(buffer, size, &secret, sizeof(secret));

	for (struct nlmsghdr *nlh = (void *)buffer; NLMSG_OK(nlh, size);
	     nlh = NLMSG_NEXT(nlh, size)) {
		if (nlh->nlmsg_seq != serial)
			continue;
		if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE) {
			errnos[(unsigned int)-*(int *)NLMSG_DATA(nlh) % MAX_ERRNO]++;
			return true;
		}
	}
	return false;
}

static int open_socket(void)
{
	int on = 1, sock = socket(AF_NETLINK, SOCK_RAW, protocol);

	if (sock < 0 || setsockopt(sock, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)))
		err(1, "cannot open a socket");
	return sock;
}

int main(int argc, char **argv)
{
	uint32_t bytes[1024];
	int sock;

	if (argc < 6 || argc > 5 + MAX_REQUESTS)
		errx(2, "usage: netlink-fuzz PROTOCOL SEED COUNT SECRET REQUEST...");
	protocol = atoi(argv[1]);
	srandom(atoi(argv[2]));
	secret = strtoull(argv[4], NULL, 0);
	for (int i = 5; i < argc; i++)
		parse(&corpus[corpus_size++], argv[i]);

	sock = open_socket();
	for (unsigned long serial = strtoul(argv[3], NULL, 0); serial; serial--) {
		struct request request = corpus[below(corpus_size)];
		bool abandon = !below(256);

		for (int left = 1 + below(3); left; left--)
			mutate(&request);
		request.header.nlmsg_seq = serial;
		if (send(sock, bytes, encode(&request, (void *)bytes), 0) < 0)
			err(1, "cannot send request %lu", serial);

		while (!abandon && !receive(sock, serial))
			;
		if (abandon) {
			close(sock);
			sock = open_socket();
		}
	}

	printf("{\"secrets\": %lu", secrets);
	for (int i = 0; i < MAX_ERRNO; i++)
		if (errnos[i])
			printf(", \"%s\": %lu",
			       i ? strerrorname_np(i) ?: "unknown" : "ok", errnos[i]);
	puts("}");
	return 0;
}
