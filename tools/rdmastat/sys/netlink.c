// SPDX-License-Identifier: GPL-2.0
/* Sending a netlink request, and reading all that answers it. */
#include <errno.h>
#include <linux/genetlink.h>

#include "sys/netlink.h"
#include "util/fail.h"

#define BUFFER_SIZE	32768

static uint32_t buffer[BUFFER_SIZE / sizeof(uint32_t)];
static char refusal[128];

struct nlmsghdr *netlink_request(uint16_t type, uint16_t flags)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	return nlh;
}

struct nlmsghdr *netlink_genl_request(uint16_t family, uint8_t version, uint8_t cmd,
				      uint16_t flags)
{
	struct nlmsghdr *nlh = netlink_request(family, flags);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	genl->cmd = cmd;
	genl->version = version;
	return nlh;
}

const struct nlattr *netlink_find(const struct nlmsghdr *nlh, size_t offset, uint16_t type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, offset)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *netlink_find_nested(const struct nlattr *nest, uint16_t type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

/* An acknowledgment and the end of a dump both start with an error code. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	size_t size = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *message = netlink_find(nlh, size, NLMSGERR_ATTR_MSG);

	if (message)
		snprintf(refusal, sizeof(refusal), "%s", mnl_attr_get_str(message));
	errno = -*(const int *)mnl_nlmsg_get_payload(nlh);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

static struct mnl_socket *open_socket(int protocol)
{
	struct mnl_socket *sock = mnl_socket_open(protocol);
	int on = 1;

	if (sock && (mnl_socket_setsockopt(sock, NETLINK_CAP_ACK, &on, sizeof(on)) ||
		     mnl_socket_setsockopt(sock, NETLINK_EXT_ACK, &on, sizeof(on)) ||
		     mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID)))
		fail(EXIT_FAILURE, "cannot set up a netlink socket: %m");
	return sock;
}

/* Send what netlink_request() began. Returns 0 or an errno. */
int netlink_talk(int protocol, mnl_cb_t on_reply, void *data)
{
	mnl_cb_t control[NLMSG_MIN_TYPE] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	const struct nlmsghdr *request = (void *)buffer;
	struct mnl_socket *sock = open_socket(protocol);
	ssize_t ret;
	int error;

	refusal[0] = '\0';
	if (!sock)
		return errno;

	ret = mnl_socket_sendto(sock, request, request->nlmsg_len);
	while (ret > 0) {
		ret = mnl_socket_recvfrom(sock, buffer, BUFFER_SIZE);
		if (ret > 0)
			ret = mnl_cb_run2(buffer, ret, 0, 0, on_reply, data, control,
					  NLMSG_MIN_TYPE);
	}
	error = ret ? errno : 0;
	mnl_socket_close(sock);
	return error;
}

/* The kernel's own words for the last request's @error, if it had any. */
const char *netlink_explain(int error)
{
	static char text[sizeof(refusal)];

	snprintf(text, sizeof(text), "%s", *refusal ? refusal : strerror(error));
	refusal[0] = '\0';
	return text;
}

static int on_family(const struct nlmsghdr *nlh, void *data)
{
	const struct nlattr *last = netlink_find(nlh, GENL_HDRLEN, CTRL_ATTR_MAXATTR);
	const struct nlattr *id = netlink_find(nlh, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID);
	struct netlink_family *family = data;

	family->id = id ? mnl_attr_get_u16(id) : 0;
	family->last_attr = last ? mnl_attr_get_u32(last) : 0;
	return MNL_CB_OK;
}

/* Returns 0, or an errno and a @family of zeros. */
int netlink_find_family(const char *name, struct netlink_family *family)
{
	*family = (struct netlink_family){};
	mnl_attr_put_strz(netlink_genl_request(GENL_ID_CTRL, 1, CTRL_CMD_GETFAMILY, NLM_F_ACK),
			  CTRL_ATTR_FAMILY_NAME, name);
	return netlink_talk(NETLINK_GENERIC, on_family, family);
}
