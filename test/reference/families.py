"""Has Transformers build, save and run a tiny model of each family, and the formats' own libraries dequantize one.
Reads a JSON list of jobs on standard input and prints a list of results."""

import importlib.util
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

torch.set_num_threads(1)


def build(folder, config, stacked=False):
    """The config is saved in the test's own spelling."""
    torch.manual_seed(0)
    Path(folder).mkdir()
    Path(folder, "config.json").write_text(json.dumps(config))
    auto = AutoModelForImageTextToText if "text_config" in config else AutoModelForCausalLM
    model = auto.from_config(AutoConfig.from_pretrained(folder), attn_implementation="eager", dtype=torch.float32).eval()
    for name, parameter in model.named_parameters():
        if "norm" in name:
            parameter.add_(0.2 * torch.randn_like(parameter))
        elif name.endswith("A_log"):
            parameter.uniform_(-4, 0)  # slow decay, so that the state matters far on
        elif parameter.dim() > 0:
            parameter.normal_(0, 0.3 if parameter.dim() == 1 else parameter.shape[-1] ** -0.5)
    model.save_pretrained(folder, save_original_format=not stacked)
    Path(folder, "config.json").write_text(json.dumps(config))
    return model


def first(value):
    return value[0] if isinstance(value, tuple) else value


def decoder_of(model):
    return next(module for module in model.modules() if hasattr(module, "embed_tokens"))


def sites_of(block):
    """Each site's module, and whether its states are that module's input."""
    attention = getattr(block, "self_attn", None) or block.linear_attn
    mlp = getattr(block, "mlp", None) or block.feed_forward
    sites = {"block-input": (block, True), "block": (block, False), "attention": (attention, False), "mlp": (mlp, False)}
    if hasattr(attention, "o_proj"):
        sites["heads"] = (attention.o_proj, True)
    if hasattr(mlp, "experts"):
        # The logits follow from the router's input, and the choice of experts is made inside it.
        sites["router"] = (getattr(mlp, "router", None) or mlp.gate, True)
    else:
        sites["neurons"] = (mlp.down_proj, True)
    return sites


def points_of(model):
    """Likewise for the whole model, by site and layer."""
    decoder = decoder_of(model)
    points = {(site, layer): place for layer, block in enumerate(decoder.layers) for site, place in sites_of(block).items()}
    return points | {("embedding", 0): (decoder.embed_tokens, False), ("final-norm", len(decoder.layers) - 1): (decoder.norm, False)}


def on_states(module, is_input, use):
    """`use` gets [tokens, width], and may change it in place."""
    rows = lambda value: use(first(value).view(-1, first(value).shape[-1]))
    if not is_input:
        return module.register_forward_hook(lambda _, __, output: rows(output))

    def before(_, inputs):
        own = inputs[0].clone()
        rows(own)
        return (own, *inputs[1:])

    return module.register_forward_pre_hook(before)


def run(model, ids):
    """Every site's states by layer, and the logits of every token."""
    states, hooks = {}, []
    for (site, layer), place in points_of(model).items():
        keep = lambda value, site=site, layer=layer: states.setdefault(site, {}).update({layer: value.clone()})
        hooks.append(on_states(*place, keep))
    for layer, block in enumerate(decoder_of(model).layers):
        if hasattr(block, "self_attn"):
            keep = lambda _, __, output, layer=layer: states.setdefault("pattern", {}).update({layer: output[1][0]})
            hooks.append(block.self_attn.register_forward_hook(keep))
    logits = model(input_ids=torch.tensor([ids]), use_cache=False).logits[0]
    for hook in hooks:
        hook.remove()
    return states, logits


def greedy_reply(model, ids, tokens):
    """Each token with its log-probability, from whole passes."""
    made = []
    for _ in range(tokens):
        best = run(model, ids + [token for token, _ in made])[1][-1].log_softmax(-1).max(-1)
        made.append((best.indices.item(), best.values.item()))
    return made


def family(folder, config, ids, donor, at, stacked=False):
    model = build(folder, config, stacked)
    points = points_of(model)
    states, logits = run(model, ids)
    donated, _ = run(model, donor)
    patched = {}
    for site in states.keys() - {"pattern"}:
        layer = min(states[site])

        def patch(value):
            value[at] = donated[site][layer][at]

        hook = on_states(*points[site, layer], patch)
        patched[site] = {"layer": layer, "logits": run(model, ids)[1][-1].tolist()}
        hook.remove()
    for layer, inputs in states.get("router", {}).items():
        states["router"][layer] = inputs @ points["router", layer][0].weight.T
    # In full for the blocks, and the last token's for the rest.
    shown = lambda site, value: (value if site == "block" else value[..., -1, :]).flatten().tolist()
    return {
        "states": {site: {layer: shown(site, value) for layer, value in own.items()} for site, own in states.items()},
        "logits": logits[-1].tolist(),
        "routing": torch.cat(list(states["router"].values()), 1).tolist() if "router" in states else [],
        "patched": patched,
        "reply": greedy_reply(model, ids, 5),
    }


def load_module(path):
    """One file of a package whose other files need CUDA or an older Transformers."""
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Each of these quantizes a matrix. It gives the tensors to store, and the matrix that the reference makes of them.


def fp8(weight, block=None):
    from transformers.integrations.finegrained_fp8 import Fp8Dequantize

    height, width = block or weight.shape
    scales = weight.abs().view(-1, height, weight.shape[1] // width, width).amax((1, 3)) / 448
    codes = (weight / scales.repeat_interleave(height, 0).repeat_interleave(width, 1)).to(torch.float8_e4m3fn)
    stored = {"weight": codes, "weight_scale_inv": scales}
    if not block:
        stored |= {"weight_scale_inv": scales[0, 0], "activation_scale": torch.tensor(0.1)}
    return stored, Fp8Dequantize(None)._dequantize_one(codes, scales, torch.float32)


def awq(weight, libraries, group):
    outputs, inputs = weight.shape
    words = lambda rows: torch.randint(-(2**31), 2**31, (rows, outputs // 8), dtype=torch.int32)
    scales = ((1 + torch.rand(inputs // group, outputs)) * weight.std() / 10).half()
    stored = {"qweight": words(inputs), "qzeros": words(inputs // group), "scales": scales}
    dequantize = load_module(f"{libraries}/awq/utils/packing_utils.py").dequantize_gemm
    return stored, dequantize(stored["qweight"], stored["qzeros"], scales.float(), 4, group).T


def gptq(weight, libraries, bits, group, reordered=False):
    outputs, inputs = weight.shape
    groups = (torch.randperm(inputs) if reordered else torch.arange(inputs)).int() // group
    zeros = torch.randint(2 ** (bits - 1) - 1, 2 ** (bits - 1) + 1, (outputs, inputs // group))
    scales = ((1 + torch.rand(outputs, inputs // group)) * weight.std() / 2 ** (bits - 2)).half().float()
    linear = torch.nn.Linear(inputs, outputs, bias=True)
    linear.bias.zero_()
    codes = ((weight / scales[:, groups]).round() + zeros[:, groups]).clamp(0, 2**bits - 1)
    linear.weight.copy_((codes - zeros[:, groups]) * scales[:, groups])
    module = load_module(f"{libraries}/auto_gptq/nn_modules/qlinear/qlinear_cuda.py")
    layer = module.QuantLinear(bits, group, inputs, outputs, True, weight_dtype=torch.float32)
    layer.pack(linear, scales, zeros.float(), groups)
    stored = {name: value.clone() for name, value in layer.state_dict().items()}
    return stored | {"scales": layer.scales.half()}, layer(torch.eye(inputs)).T


def compressed(weight, format, weights):
    from compressed_tensors.compressors import BaseCompressor
    from compressed_tensors.quantization import QuantizationArgs, QuantizationScheme
    from compressed_tensors.quantization.utils import calculate_qparams

    arguments = QuantizationArgs(**weights)
    height, width = weights.get("block_structure") or (1, weights.get("group_size") or weight.shape[1])
    blocks = weight.view(-1, height, weight.shape[1] // width, width)
    scales, zeros = calculate_qparams(blocks.amin((1, 3)), blocks.amax((1, 3)), arguments)
    scheme = QuantizationScheme(targets=["Linear"], weights=arguments)
    compressor = BaseCompressor.get_value_from_registry(format)
    stored = compressor.compress({"weight": weight, "weight_scale": scales, "weight_zero_point": zeros}, scheme)
    return stored, compressor.decompress(dict(stored), scheme)["weight"]


def quantized(folder, config, quantization, quantizer, options, ids):
    """Quantizes every projection of a checkpoint in place, and runs Transformers on the dequantized weights."""
    build(folder, config)
    path = f"{folder}/model.safetensors"
    stored, plain = {}, load_file(path)
    for name, weight in plain.items():
        if not name.endswith(("_proj.weight", "w1.weight", "w2.weight", "w3.weight")):
            stored[name] = weight
            continue
        parts, dequantized = globals()[quantizer](weight, **options)
        plain[name] = dequantized.float().contiguous()
        stored |= {name.replace("weight", part): value.contiguous() for part, value in parts.items()}
    save_file(plain, path)
    states, logits = run(AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32), ids)
    stored = {name: value.clone() for name, value in stored.items()}
    Path(path).unlink()
    save_file(stored, path)
    Path(folder, "config.json").write_text(json.dumps(config | {"quantization_config": quantization}))
    blocks = {layer: value.flatten().tolist() for layer, value in states["block"].items()}
    return {"states": {"block": blocks}, "logits": logits[-1].tolist()}


with torch.no_grad():
    print(json.dumps([globals()[job.pop("task")](**job) for job in json.load(sys.stdin)]))
