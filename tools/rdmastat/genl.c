// SPDX-License-Identifier: GPL-2.0
/* Talking to the module's generic netlink family. */
#include <err.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <stdlib.h>
#include <string.h>

#include "rdmastat.h"

#define BUFFER_SIZE	32768

static struct nlmsghdr *put_request(void *buffer, uint16_t family, uint8_t cmd,
				    uint16_t flags)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	nlh->nlmsg_type = family;
	nlh->nlmsg_flags = NLM_F_REQUEST | flags;
	genl->cmd = cmd;
	genl->version = RDMASTAT_GENL_VERSION;
	return nlh;
}

/* An acknowledgment and the end of a dump both start with an error code. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	errno = -*(const int *)mnl_nlmsg_get_payload(nlh);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

/* Send the request in @buffer. Returns false, with errno set, on failure. */
static bool talk(struct mnl_socket *sock, void *buffer, mnl_cb_t on_reply, void *data)
{
	mnl_cb_t control[NLMSG_MIN_TYPE] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	const struct nlmsghdr *request = buffer;
	ssize_t ret = mnl_socket_sendto(sock, request, request->nlmsg_len);

	while (ret > 0) {
		ret = mnl_socket_recvfrom(sock, buffer, BUFFER_SIZE);
		if (ret > 0)
			ret = mnl_cb_run2(buffer, ret, 0, 0, on_reply, data, control,
					  NLMSG_MIN_TYPE);
	}
	return !ret;
}

static int on_family(const struct nlmsghdr *nlh, void *family)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			*(uint16_t *)family = mnl_attr_get_u16(attr);
	return MNL_CB_OK;
}

static uint16_t find_family(struct mnl_socket *sock, void *buffer)
{
	struct nlmsghdr *nlh = put_request(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_ACK);
	uint16_t family = 0;

	mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, RDMASTAT_GENL_NAME);
	if (talk(sock, buffer, on_family, &family))
		return family;
	if (errno == ENOENT)
		errx(EXIT_NOT_LOADED, "the module is not loaded, try \"modprobe rdmastat\"");
	err(EXIT_FAILURE, "cannot look for the module");
}

static int on_record(const struct nlmsghdr *nlh, void *records)
{
	struct json_object *record = json_object_new_object();

	if (!record || json_object_array_add(records, record))
		errx(EXIT_FAILURE, "out of memory");
	parse_record(nlh, record);
	return MNL_CB_OK;
}

/* Returns an array with an object for each message. Exits on failure. */
struct json_object *genl_dump(uint8_t cmd)
{
	struct json_object *records = json_object_new_array();
	struct mnl_socket *sock = mnl_socket_open(NETLINK_GENERIC);
	void *buffer = calloc(1, BUFFER_SIZE);

	if (!records || !sock || !buffer || mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID))
		err(EXIT_FAILURE, "cannot open a netlink socket");

	put_request(buffer, find_family(sock, buffer), cmd, NLM_F_DUMP);
	if (!talk(sock, buffer, on_record, records))
		err(EXIT_FAILURE, "the module cannot answer");

	free(buffer);
	mnl_socket_close(sock);
	return records;
}
