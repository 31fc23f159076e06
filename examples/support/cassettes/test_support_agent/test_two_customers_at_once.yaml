# A wirearena cassette. *NAME stands for the value that is written at &NAME.
format: 1
conversations:
  - exchanges:
      - route: POST /v1/chat/completions
        request:
          model: gpt-4.1-mini
          messages:
            - &messages_1_1_2
              role: system
              content: |-
                You answer the customers of a bicycle shop.
                Look an order up before you say anything about it.
                Refund only after the customer has said yes.
                Today is 2027-01-04.
            - role: user
              content: |-
                Where is order C-40?

                From the help pages: A damaged part is refunded in full within 30 days.
          tools: &tools_1_1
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
          id: chatcmpl-Z4BySFMBbgFeVcZtip52BnDnxVaex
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
                  - id: call_Zqe88fcNTxsqQKstNp0PAoA9
                    type: function
                    function:
                      name: find_order
                      arguments: &arguments_1_1 '{"order":"C-40"}'
              logprobs: null
              finish_reason: tool_calls
          usage:
            prompt_tokens: 141
            completion_tokens: 17
            total_tokens: 158
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
      - add:
          messages:
            - role: assistant
              annotations: []
              tool_calls:
                - id: call_Zqe88fcNTxsqQKstNp0PAoA9
                  function:
                    arguments: *arguments_1_1
                    name: find_order
                  type: function
            - role: tool
              tool_call_id: call_Zqe88fcNTxsqQKstNp0PAoA9
              content: &content_1_2 a chain, 31.00, on its way
        reply:
          id: chatcmpl-RqKMWmsZmYpDeDUvts6NUeiF8YlIY
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: Your chain is on its way.
                refusal: null
                annotations: []
              logprobs: null
              finish_reason: stop
          usage:
            prompt_tokens: 176
            completion_tokens: 7
            total_tokens: 183
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
  - exchanges:
      - route: POST /v1/chat/completions
        request:
          model: gpt-4.1-mini
          messages:
            - *messages_1_1_2
            - role: user
              content: |-
                Where is order X-99?

                From the help pages: Parcels leave the shop on working days, and take two to four days.
          tools: *tools_1_1
        reply:
          id: chatcmpl-0pO2KnBUMAOny7WBKzHSM4T6FmU4h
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
                  - id: call_3xglK9M38wT5RZ09PRCIeREq
                    type: function
                    function:
                      name: find_order
                      arguments: &arguments_2_1 '{"order":"X-99"}'
              logprobs: null
              finish_reason: tool_calls
          usage:
            prompt_tokens: 145
            completion_tokens: 17
            total_tokens: 162
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
      - add:
          messages:
            - role: assistant
              annotations: []
              tool_calls:
                - id: call_3xglK9M38wT5RZ09PRCIeREq
                  function:
                    arguments: *arguments_2_1
                    name: find_order
                  type: function
            - role: tool
              tool_call_id: call_3xglK9M38wT5RZ09PRCIeREq
              content: &content_2_2 There is no such order.
        reply:
          id: chatcmpl-rfXKQ6R5EX1ZHNQYWXOhjBlrr4l7h
          object: chat.completion
          created: 1799077422
          model: gpt-4.1-mini
          choices:
            - index: 0
              message:
                role: assistant
                content: I cannot find that order. Is the number right?
                refusal: null
                annotations: []
              logprobs: null
              finish_reason: stop
          usage:
            prompt_tokens: 175
            completion_tokens: 11
            total_tokens: 186
            prompt_tokens_details: {cached_tokens: 0}
            completion_tokens_details: {reasoning_tokens: 0}
  - exchanges:
      - route: POST /v1/embeddings
        request:
          model: text-embedding-3-small
          input:
            - Where is order C-40?
            - A damaged part is refunded in full within 30 days.
            - Parcels leave the shop on working days, and take two to four days.
          dimensions: 16
          encoding_format: base64
        reply:
          object: list
          data:
            - object: embedding
              index: 0
              embedding: ZWyPvjGLlr1k8K2+y1qLPv59k77KpNe9y8gkPpdVRb5jUP++mKUcvsrQYT4xk9O8/i28vjE7vz2YN4O+MWdJvg==
            - object: embedding
              index: 1
              embedding: CWSlPp6P2b0qwIq+fGEvvioprT1TRa4+GRKYPhEkQb5bMwU9WwVKvtdZzb4qwIo+KsCKvuAZaT5TrtC9S+60Pg==
            - object: embedding
              index: 2
              embedding: dYGJvnWBib4d/eM7f1SWvtiamr6JJ6O+kvqvvswqHr4bnhW+I9SyPutAtL5cBCG+jWGCPmg2fL4oqwE+Mn4OvQ==
          model: text-embedding-3-small
          usage: {prompt_tokens: 36, total_tokens: 36}
      - request:
          model: text-embedding-3-small
          input:
            - Where is order X-99?
            - A damaged part is refunded in full within 30 days.
            - Parcels leave the shop on working days, and take two to four days.
          dimensions: 16
          encoding_format: base64
        reply:
          object: list
          data:
            - object: embedding
              index: 0
              embedding: Jyysvtud9L1ySqo+DITGvk07Kz4WW5m+Ah0tPefkgD7bnfS9P2e4PbMBDz14ROq+jYLWPZTsz75r4LA9NJDlPQ==
            - object: embedding
              index: 1
              embedding: CWSlPp6P2b0qwIq+fGEvvioprT1TRa4+GRKYPhEkQb5bMwU9WwVKvtdZzb4qwIo+KsCKvuAZaT5TrtC9S+60Pg==
            - object: embedding
              index: 2
              embedding: dYGJvnWBib4d/eM7f1SWvtiamr6JJ6O+kvqvvswqHr4bnhW+I9SyPutAtL5cBCG+jWGCPmg2fL4oqwE+Mn4OvQ==
          model: text-embedding-3-small
          usage: {prompt_tokens: 36, total_tokens: 36}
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
              order: C-40
        reply:
          result:
            content:
              - text: *content_1_2
                type: text
            isError: false
            resultType: complete
            structuredContent:
              result: a chain, 31.00, on its way
            '_meta':
              io.modelcontextprotocol/serverInfo:
                name: orders
                version: ''
      - request:
          method: tools/call
          params:
            name: find_order
            arguments:
              order: X-99
        reply:
          result:
            content:
              - text: *content_2_2
                type: text
            isError: false
            resultType: complete
            structuredContent:
              result: There is no such order.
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
