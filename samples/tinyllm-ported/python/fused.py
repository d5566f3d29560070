"""Operations that are fused in Triton, for use from PyTorch."""

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice


def is_hopper_or_later():
    return torch.version.hip is None and torch.cuda.get_device_capability()[0] >= 9


@triton.jit
def scale_logits_kernel(logits_ptr, temperature, size, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(logits_ptr + at, tl.load(logits_ptr + at, mask=at < size) / temperature, mask=at < size)


@triton.jit
def soft_cap_kernel(logits_ptr, cap, size, BLOCK: tl.constexpr, OVERLAP: tl.constexpr):
    if OVERLAP:
        tl.extra.cuda.gdc_wait()
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    logits = tl.load(logits_ptr + at, mask=at < size)
    tl.store(logits_ptr + at, cap * libdevice.tanh(logits / cap), mask=at < size)


def scale_logits(logits, temperature):
    scale_logits_kernel[(triton.cdiv(logits.numel(), 1024),)](logits, temperature, logits.numel(), BLOCK=1024)


def soft_cap(logits, cap):
    grid = (triton.cdiv(logits.numel(), 8192),)
    warps = 1024 // triton.runtime.driver.active.get_current_target().warp_size
    soft_cap_kernel[grid](logits, cap, logits.numel(), BLOCK=8192, OVERLAP=is_hopper_or_later(), num_warps=warps)
