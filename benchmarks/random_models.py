"""Models with random weights, made without a network. They cost what trained ones do."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

SHAPES = {
    # A block of Llama 3 8B.
    "8b": {"hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32, "num_key_value_heads": 8},
    "tiny": {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2},
}
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def save(shape, depth, rows, folder):
    """Write a model of `depth` blocks to `folder`, with a tokenizer learnt from `rows`."""
    backend = ByteLevelBPETokenizer()
    texts = (message.content for row in rows for message in row.messages)
    backend.train_from_iterator(texts, special_tokens=["<|im_start|>", "<|im_end|>"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<|im_end|>", chat_template=TEMPLATE)
    config = LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=depth, max_position_embeddings=8192, **SHAPES[shape]
    )
    config.bos_token_id, config.eos_token_id = 0, tokenizer.eos_token_id
    torch.manual_seed(0)
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
