// SPDX-License-Identifier: GPL-2.0
/*
 * A user of kernel verbs, for a model that can carry no real one's traffic. It has one
 * QP in RTS on the first InfiniBand device, and "qpn" gives its number. And one MR.
 */
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static unsigned int qpn;
module_param(qpn, uint, 0444);

static struct ib_client client;
static struct ib_mr *mr;

static int move_to_rts(struct ib_qp *qp)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	int err;

	err = ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_QKEY);
	attr.qp_state = IB_QPS_RTR;
	err = err ?: ib_modify_qp(qp, &attr, IB_QP_STATE);
	attr.qp_state = IB_QPS_RTS;
	return err ?: ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
}

/* A failure is the test's, and ends the guest. */
static int add_device(struct ib_device *ibdev)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_UD, .cap = { 1, 1, 1, 1 } };
	struct ib_cq_init_attr cq_attr = { .cqe = 2 };
	struct ib_qp *qp;
	struct ib_pd *pd;

	if (qpn || !rdma_protocol_ib(ibdev, 1))
		return -EOPNOTSUPP;

	pd = ib_alloc_pd(ibdev, 0);
	attr.send_cq = ib_create_cq(ibdev, NULL, NULL, NULL, &cq_attr);
	attr.recv_cq = attr.send_cq;
	if (WARN_ON(IS_ERR(pd) || IS_ERR(attr.send_cq)))
		return -EIO;
	qp = ib_create_qp(pd, &attr);
	mr = ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG, 1);
	if (WARN_ON(IS_ERR(qp) || IS_ERR(mr) || move_to_rts(qp)))
		return -EIO;

	qpn = qp->qp_num;
	ib_set_client_data(ibdev, &client, qp);
	return 0;
}

static void remove_device(struct ib_device *ibdev, void *data)
{
	struct ib_qp *qp = data;
	struct ib_cq *cq = qp->send_cq;
	struct ib_pd *pd = qp->pd;

	ib_dereg_mr(mr);
	ib_destroy_qp(qp);
	ib_destroy_cq(cq);
	ib_dealloc_pd(pd);
}

static struct ib_client client = { .name = "lab_user", .add = add_device, .remove = remove_device };

module_driver(client, ib_register_client, ib_unregister_client);
MODULE_DESCRIPTION("A user of kernel verbs for rdmastat's tests");
MODULE_LICENSE("GPL");
