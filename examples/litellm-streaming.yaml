# A LiteLLM proxy that streams text as it is written, less the few characters that Tripline holds back.
# Only for /chat/completions without tools: in this mode LiteLLM sends on a streamed tool call, and any stream of its
# other routes, before it asks about it. Expose no other route, and use litellm.yaml for agents.

model_list:
  - model_name: assistant
    litellm_params:
      model: os.environ/UPSTREAM_MODEL # such as openai/gpt-4o-mini
      api_base: os.environ/UPSTREAM_URL
      api_key: os.environ/UPSTREAM_KEY
      # Whatever the client asks for, the model is offered no tools.
      additional_drop_params: [logprobs, top_logprobs, tools, tool_choice, functions, function_call]

guardrails:
  - guardrail_name: tripline
    litellm_params:
      guardrail: generic_guardrail_api
      mode: [pre_call, post_call]
      default_on: true
      api_base: os.environ/TRIPLINE_URL
      api_key: os.environ/TRIPLINE_API_KEY
      unreachable_fallback: fail_closed
      forward_messages_as_sent: true
      streaming_transform_mode: incremental_diff
      streaming_sampling_rate: 5 # chunks between checks; none leaves unchecked

litellm_settings:
  # LiteLLM shows a guardrail little of a model's reasoning, so it is emptied. The file must be beside this one.
  callbacks: [litellm_reasoning.empty_reasoning]

general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
