openapi: 3.0.3
servers: [{url: "http://127.0.0.1:{port}/v1", variables: {port: {default: 1}}}]
paths:
  /pets/{id}?beta=1#a:
    parameters: [{$ref: "#/components/parameters/Id"}]
    put:
      operationId: put.pet
      parameters:
        - &q {name: id, in: query, style: deepObject, explode: true, schema: {$ref: "#/components/schemas/Cat"}}
        - {<<: *q, in: cookie, style: form}
        - {name: X-A, in: header, content: {application/json: {schema: {pattern: "^a+$", example: a}}}}
      requestBody:
        content:
          multipart/form-data:
            schema: {$ref: "#/components/schemas/Cat"}
            encoding: {photo: {contentType: image/png}, tags: {explode: false}}
      responses:
        200: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}, text/plain: {}}}
components:
  securitySchemes: {key: {type: apiKey, in: query, name: key}}
  parameters:
    Id: {name: id, in: path, style: matrix, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
  schemas:
    Pet:
      oneOf: [{$ref: "#/components/schemas/Cat"}, {nullable: true}]
      required: [id]
      properties: {id: {readOnly: true}, kind: {enum: [a, b], nullable: true}}
    Cat:
      allOf:
        - $ref: "#/components/schemas/Pet"
        - properties: {photo: {type: array, items: {format: binary}}, tags: {items: {$recursiveRef: "#"}}}
          additionalProperties: {writeOnly: true, multipleOf: 0.5}
