/* SPDX-License-Identifier: GPL-2.0 */
/* The includer has declared struct rdmastat_failure. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdmastat

#if !defined(_TRACE_RDMASTAT_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_RDMASTAT_H

#include <linux/tracepoint.h>

TRACE_EVENT(rdmastat_qp_failure,
	    TP_PROTO(const struct ib_device *ibdev, const struct rdmastat_failure *failure),
	    TP_ARGS(ibdev, failure),
	    TP_STRUCT__entry(__array(char, dev, IB_DEVICE_NAME_MAX)
			     __array(char, process, TASK_COMM_LEN)
			     __array(u8, sgid, 16)
			     __array(u8, dgid, 16)
			     __field(u64, owner_id)
			     __field(u32, owner_kind)
			     __field(pid_t, tgid)
			     __field(u32, port)
			     __field(u32, qpn)
			     __field(u32, dest_qpn)
			     __field(u32, dlid)
			     __field(u8, cause)
			     __field(u8, vendor_err)
			     __field(u8, acked)),
	    TP_fast_assign(strscpy_pad(__entry->dev, dev_name(&ibdev->dev), IB_DEVICE_NAME_MAX);
			   memcpy(__entry->process, failure->connection.comm, TASK_COMM_LEN);
			   memcpy(__entry->sgid, failure->connection.peer.sgid.raw, 16);
			   memcpy(__entry->dgid, failure->connection.peer.dgid.raw, 16);
			   __entry->owner_id = failure->owner.id;
			   __entry->owner_kind = failure->owner.kind;
			   __entry->tgid = pid_nr(failure->connection.pid);
			   __entry->port = failure->port;
			   __entry->qpn = failure->qpn;
			   __entry->dest_qpn = failure->connection.peer.qpn;
			   __entry->dlid = failure->connection.peer.dlid;
			   __entry->cause = failure->verdict.cause;
			   __entry->vendor_err = failure->verdict.vendor_err;
			   __entry->acked = failure->verdict.acked;),
	    TP_printk("link=%s/%u qpn=%u owner=%u:%llu tgid=%d sgid=%pI6c dgid=%pI6c dlid=%u dest_qpn=%u cause=%u vendor_err=%#x acked=%u",
		      __entry->dev, __entry->port, __entry->qpn, __entry->owner_kind,
		      __entry->owner_id, __entry->tgid, __entry->sgid, __entry->dgid,
		      __entry->dlid, __entry->dest_qpn, __entry->cause, __entry->vendor_err,
		      __entry->acked));

#endif

#include <trace/define_trace.h>
