// SPDX-License-Identifier: GPL-2.0
/* The one spelling of an endpoint, so that those of different nodes can be compared. */
#include <arpa/inet.h>
#include <ctype.h>
#include <strings.h>

#include "model/address.h"

#define MAX_LID	0xffffff

const char *address_of_gid(char text[ADDRESS_SIZE], const void *gid)
{
	struct in6_addr address;

	memcpy(&address, gid, GID_SIZE);
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return inet_ntop(AF_INET, &address.s6_addr32[3], text, ADDRESS_SIZE);
	return inet_ntop(AF_INET6, &address, text, ADDRESS_SIZE);
}

const char *address_of_lid(char text[ADDRESS_SIZE], unsigned int lid)
{
	snprintf(text, ADDRESS_SIZE, "lid:%u", lid);
	return text;
}

/* An address or LID in any of its forms, or a pattern. NULL if @typed is none of those. */
const char *address_as_typed(char text[ADDRESS_SIZE], const char *typed)
{
	const char *number = strncasecmp(typed, "lid:", 4) ? typed : typed + 4;
	struct in6_addr address;
	unsigned long lid;
	char *end;

	if (inet_pton(AF_INET6, typed, &address) == 1)
		return address_of_gid(text, &address);
	if (inet_pton(AF_INET, typed, &address) == 1 || strpbrk(typed, "*?["))
		return typed;

	lid = strtoul(number, &end, strncasecmp(number, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*number) || *end || !lid || lid > MAX_LID)
		return NULL;
	return address_of_lid(text, lid);
}
