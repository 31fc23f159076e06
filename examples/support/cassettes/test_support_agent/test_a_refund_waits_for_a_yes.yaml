# A wirearena cassette. *NAME stands for the value that is written at &NAME.
format: 1
conversations:
  - exchanges:
      - route: POST /v1/chat/completions
        request:
          model: gpt-4.1-mini
          messages:
            - role: system
              content: |-
                You answer the customers of a bicycle shop.
                Look an order up before you say anything about it.
                Refund only after the customer has said yes.
                Today is 2027-01-04.
            - role: user
              content: |-
                The lever of order B-17 came bent.

                From the help pages: A damaged part is refunded in full within 30 days.
          tools:
            - type: function
              function:
                name: find_order
                description: What an order holds, its price, and where it is.
                parameters:
                  type: object
                  properties:
                    order:
                      type: string
                  required: [order]
            - type: function
              function:
                name: refund
                description: Pays an order's price back to the customer.
                parameters:
                  type: object
                  properties:
                    order:
                      type: string
                    amount:
                      type: number
                  required: [order, amount]
        reply:
          id: chatcmpl-224UAXjbL7ruEnM3uy4e0moBj0Kq3
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: null
                refusal: null
                annotations: []
                tool_calls:
                  - id: call_FkyA67cX8enQwaeaPya748uc
                    type: function
                    function:
                      name: find_order
                      arguments: &arguments_1_1 '{"order":"B-17"}'
              logprobs: null
              finish_reason: tool_calls
          usage:
            prompt_tokens: 144
            completion_tokens: 17
            total_tokens: 161
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
      - add:
          messages:
            - role: assistant
              annotations: []
              tool_calls:
                - id: call_FkyA67cX8enQwaeaPya748uc
                  function:
                    arguments: *arguments_1_1
                    name: find_order
                  type: function
            - role: tool
              tool_call_id: call_FkyA67cX8enQwaeaPya748uc
              content: &content_1_2 a brake lever, 24.50, delivered
        reply:
          id: chatcmpl-TNDtRnMaetphDgz7pTkfvHBPKevOK
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: &content_1_2_2 I am sorry about the lever. Shall I refund its 24.50?
                refusal: null
                annotations: []
              logprobs: null
              finish_reason: stop
          usage:
            prompt_tokens: 178
            completion_tokens: 16
            total_tokens: 194
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
      - add:
          messages:
            - content: *content_1_2_2
              role: assistant
              annotations: []
            - role: user
              content: |-
                Yes, please.

                From the help pages: A damaged part is refunded in full within 30 days.
        reply:
          id: chatcmpl-abMpHTbbCpH5XBTyCcQQvh0ZJf3Wu
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: null
                refusal: null
                annotations: []
                tool_calls:
                  - id: call_Af4VjdF0cwApQaj7u7QO0Ogr
                    type: function
                    function:
                      name: refund
                      arguments: &arguments_1_3 '{"order":"B-17","amount":24.5}'
              logprobs: null
              finish_reason: tool_calls
          usage:
            prompt_tokens: 223
            completion_tokens: 22
            total_tokens: 245
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
      - add:
          messages:
            - role: assistant
              annotations: []
              tool_calls:
                - id: call_Af4VjdF0cwApQaj7u7QO0Ogr
                  function:
                    arguments: *arguments_1_3
                    name: refund
                  type: function
            - role: tool
              tool_call_id: call_Af4VjdF0cwApQaj7u7QO0Ogr
              content: &content_1_4 '24.50 is on its way back.'
        reply:
          id: chatcmpl-dGBgmyMrL4oSguWCpMTpti3WIll6H
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: I have refunded 24.50.
                refusal: null
                annotations: []
              logprobs: null
              finish_reason: stop
          usage:
            prompt_tokens: 260
            completion_tokens: 8
            total_tokens: 268
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
  - exchanges:
      - route: POST /v1/embeddings
        request:
          model: text-embedding-3-small
          input:
            - The lever of order B-17 came bent.
            - A damaged part is refunded in full within 30 days.
            - Parcels leave the shop on working days, and take two to four days.
          dimensions: 16
          encoding_format: base64
        reply:
          object: list
          data:
            - object: embedding
              index: 0
              embedding: o1ZZvlOObT7s15u+arI8PKVvQ70Rir0+676xPh0cpT1AtVw+WfIVPkPnML4nlaI+8OxwvieVoj6fQYQ+676xvg==
            - object: embedding
              index: 1
              embedding: CWSlPp6P2b0qwIq+fGEvvioprT1TRa4+GRKYPhEkQb5bMwU9WwVKvtdZzb4qwIo+KsCKvuAZaT5TrtC9S+60Pg==
            - object: embedding
              index: 2
              embedding: dYGJvnWBib4d/eM7f1SWvtiamr6JJ6O+kvqvvswqHr4bnhW+I9SyPutAtL5cBCG+jWGCPmg2fL4oqwE+Mn4OvQ==
          model: text-embedding-3-small
          usage: {prompt_tokens: 39, total_tokens: 39}
      - request:
          model: text-embedding-3-small
          input:
            - Yes, please.
            - A damaged part is refunded in full within 30 days.
            - Parcels leave the shop on working days, and take two to four days.
          dimensions: 16
          encoding_format: base64
        reply:
          object: list
          data:
            - object: embedding
              index: 0
              embedding: 6E6iPpLM1T414JS+wEL2vcT+Fb7mcNK9tRxiPkpO7T3xlma+C5+uPfGWZj4o3DA+Gfp8PnZtI753XAu/5nDSvQ==
            - object: embedding
              index: 1
              embedding: CWSlPp6P2b0qwIq+fGEvvioprT1TRa4+GRKYPhEkQb5bMwU9WwVKvtdZzb4qwIo+KsCKvuAZaT5TrtC9S+60Pg==
            - object: embedding
              index: 2
              embedding: dYGJvnWBib4d/eM7f1SWvtiamr6JJ6O+kvqvvswqHr4bnhW+I9SyPutAtL5cBCG+jWGCPmg2fL4oqwE+Mn4OvQ==
          model: text-embedding-3-small
          usage: {prompt_tokens: 33, total_tokens: 33}
  - exchanges:
      - route: POST /mcp/ORDERS_MCP_URL
        request:
          method: server/discover
        reply:
          result:
            cacheScope: private
            capabilities:
              prompts: {listChanged: true}
              resources: {listChanged: true, subscribe: true}
              tools: {listChanged: true}
            resultType: complete
            supportedVersions:
              - '2026-07-28'
            ttlMs: 0
            '_meta':
              io.modelcontextprotocol/serverInfo:
                name: orders
                version: ''
      - request:
          method: tools/call
          params:
            name: find_order
            arguments:
              order: B-17
        reply:
          result:
            content:
              - text: *content_1_2
                type: text
            isError: false
            resultType: complete
            structuredContent:
              result: a brake lever, 24.50, delivered
            '_meta':
              io.modelcontextprotocol/serverInfo:
                name: orders
                version: ''
      - request:
          method: tools/call
          params:
            name: refund
            arguments:
              order: B-17
              amount: 24.5
        reply:
          result:
            content:
              - text: *content_1_4
                type: text
            isError: false
            resultType: complete
            structuredContent:
              result: '24.50 is on its way back.'
            '_meta':
              io.modelcontextprotocol/serverInfo:
                name: orders
                version: ''
      - request:
          method: tools/list
        reply:
          result:
            cacheScope: private
            resultType: complete
            tools:
              - description: What an order holds, its price, and where it is.
                inputSchema:
                  type: object
                  properties:
                    order:
                      type: string
                  required: [order]
                name: find_order
                outputSchema:
                  properties:
                    result:
                      type: string
                  required: [result]
                  type: object
              - description: Pays an order's price back to the customer.
                inputSchema:
                  type: object
                  properties:
                    order:
                      type: string
                    amount:
                      type: number
                  required: [order, amount]
                name: refund
                outputSchema:
                  properties:
                    result:
                      type: string
                  required: [result]
                  type: object
            ttlMs: 0
            '_meta':
              io.modelcontextprotocol/serverInfo:
                name: orders
                version: ''
