# A LiteLLM proxy that asks Tripline about every prompt and reply: litellm --config examples/litellm.yaml
# It holds a stream back until all of it has been checked, tool calls included.

model_list:
  - model_name: assistant
    litellm_params:
      model: os.environ/UPSTREAM_MODEL # such as openai/gpt-4o-mini
      api_base: os.environ/UPSTREAM_URL
      api_key: os.environ/UPSTREAM_KEY
      # These spell out the reply, and LiteLLM does not show them to a guardrail.
      additional_drop_params: [logprobs, top_logprobs]

# Keep the first two, in this order.
guardrails:
  # Checks the prompt, and redacts the reply's text.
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
      streaming_end_of_stream_only: true

  # The first lets a streamed tool call out before it has been checked. This one holds it. It cannot rewrite a stream,
  # so Tripline is told to block what it would have redacted.
  - guardrail_name: tripline-hold
    litellm_params:
      guardrail: generic_guardrail_api
      mode: post_call
      default_on: true
      api_base: os.environ/TRIPLINE_URL
      api_key: os.environ/TRIPLINE_API_KEY
      unreachable_fallback: fail_closed
      streaming_buffer_until_moderated: true
      headers:
        x-tripline-sanitize: block

  # Gives an allowed call the real values for its placeholders, from LiteLLM 1.115. In a stream only a pipeline can rewrite
  # a call. If the credential map has no placeholder, delete this guardrail and the policy, and save a check.
  - guardrail_name: tripline-fill
    litellm_params:
      guardrail: generic_guardrail_api
      mode: post_call
      api_base: os.environ/TRIPLINE_URL
      api_key: os.environ/TRIPLINE_API_KEY
      unreachable_fallback: fail_closed

policies:
  tripline-fill:
    guardrails: { add: [tripline-fill] }
    pipeline:
      mode: post_call
      steps: [{ guardrail: tripline-fill, on_pass: allow, on_fail: block }]
policy_attachments:
  - { policy: tripline-fill, scope: "*" }

litellm_settings:
  # LiteLLM shows a guardrail little of a model's reasoning, so it is emptied. The file must be beside this one.
  callbacks: [litellm_reasoning.empty_reasoning]

general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
