"""The device and precision that training uses."""

import torch

HAS_CUDA = torch.cuda.is_available()
DEVICE = torch.device("cuda" if HAS_CUDA else "cpu")
HAS_BFLOAT16 = HAS_CUDA or torch.cpu._is_avx512_bf16_supported()


def use_mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)
