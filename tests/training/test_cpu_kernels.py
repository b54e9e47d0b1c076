from toy_models import save_toy_encoder


def test_fast_kernels_approximate_the_exact_gradients(torch, tmp_path, monkeypatch):
    from samref.training import cpu_kernels
    from samref.training.initialization import load_pretrained_encoder
    from samref.training.lora import add_adapters

    # torch emulates bfloat16 on other CPUs, so the kernels can run anywhere.
    monkeypatch.setattr(cpu_kernels, "HAS_BFLOAT16", True)
    monkeypatch.setattr(cpu_kernels, "HAS_CUDA", False)
    torch.manual_seed(0)
    encoder = load_pretrained_encoder(save_toy_encoder(tmp_path, initializer_range=0.2), "main")
    add_adapters(encoder.eval(), rank=4, layer_count=2)
    input_ids, mask = torch.randint(5, 99, (2, 9)), torch.arange(9) < torch.tensor([[9], [4]])
    direction = torch.randn(13, 32)

    def compute_gradient():
        loss = (encoder(input_ids, mask).last_hidden_state[mask] * direction).sum()
        trainable = [weight for weight in encoder.parameters() if weight.requires_grad]
        return torch.cat([part.flatten() for part in torch.autograd.grad(loss, trainable)])

    expected = compute_gradient()
    int8_products, multiply = [], torch._int_mm
    monkeypatch.setattr(torch, "_int_mm", lambda *a: int8_products.append(a) or multiply(*a))
    cpu_kernels.use_eager_attention(encoder)
    with torch.autocast("cpu", torch.bfloat16), cpu_kernels.use_int8_gradients(encoder):
        assert (compute_gradient() - expected).norm() < 0.1 * expected.norm()
    assert len(int8_products) == 9  # all frozen layers but the first three, whose input is frozen
