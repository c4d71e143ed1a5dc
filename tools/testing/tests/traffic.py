# SPDX-License-Identifier: GPL-2.0
"""Known amounts of traffic: real on Soft-RoCE, and modelled on mlx5."""


def counter_of(device):
    """What send() raises, in ports and in sets."""
    return "packet_seq_err" if device.model else "sent_pkts"


def send(device, job, qpn, amount):
    """On Soft-RoCE a message and its ACK make 2, so `amount` must be even."""
    if device.model:
        device.model.traffic(qpn, packet_seq_err=amount)
    else:
        assert amount % 2 == 0
        job.transfer(qpn, qpn, "write", amount // 2)


def run_job(device, netns, amount):
    job = device.job(netns)
    qpn = job.create()
    send(device, job, qpn, amount)
    return job, qpn


def total(device, netns=None):
    value = device.show(netns)[counter_of(device)]
    if not netns:
        assert device.files()[counter_of(device)] == value
    return value
