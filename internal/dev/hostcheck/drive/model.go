package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// object is a JSON object in one of four vendors' formats, which are not worth types.
type object = map[string]any

// A turn is one scripted answer: a call of a tool, or the end of the model's turn.
type turn struct {
	tool   string // empty for a closing word
	args   object
	text   string // the input of a free-form tool, in place of args
	tokens int    // the size of the context to claim, to bring on compaction
	before func() // runs when the client asks for this turn
}

// A model plays a script, one turn for each request that offers tools, and
// remembers those requests. Side requests, for a title or a summary, get a closing word.
type model struct {
	mu       sync.Mutex
	script   []turn
	requests []string

	// gate, if set, sees each request first, with the lock held. It may answer in the model's place.
	gate func(http.ResponseWriter, []byte) (answered bool)
}

func (m *model) next(body []byte) (t turn, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if offersTools(body) && !bytes.Contains(body, []byte("detailed summary of the conversation")) {
		m.requests = append(m.requests, string(body))
		if len(m.script) > 0 {
			t, m.script = m.script[0], m.script[1:]
		}
	}
	if t.before != nil {
		t.before()
	}
	t.tokens = max(t.tokens, 10)
	return t, fmt.Sprint("mock", len(m.requests))
}

func (m *model) isGated(w http.ResponseWriter, body []byte) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.gate != nil && m.gate(w, body)
}

func offersTools(body []byte) bool {
	type offer struct{ Tools []json.RawMessage }
	var request struct {
		offer
		Input []offer
	}
	_ = json.Unmarshal(body, &request) // a field of another shape is no offer
	offered := len(request.Tools)
	for _, item := range request.Input {
		offered += len(item.Tools)
	}
	return offered > 0
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var dialect func(turn, string) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		dialect = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		dialect = responsesEvents
	case strings.HasSuffix(path, "/chat/completions"):
		dialect = chatEvents
	case strings.HasSuffix(path, "enerateContent"):
		dialect = geminiEvents
	default:
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if m.isGated(w, body) {
		return
	}
	events := dialect(m.next(body))
	if strings.HasSuffix(r.URL.Path, ":generateContent") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(events[0]))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, ok := event["type"]; ok {
			fmt.Fprintln(w, "event:", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	if strings.HasSuffix(r.URL.Path, "/chat/completions") {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func encode(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

const closingWord = "That is all."

func anthropicEvents(t turn, id string) []object {
	block, delta, reason := object{
		"type": "text",
		"text": "",
	}, object{
		"type": "text_delta",
		"text": closingWord,
	}, "end_turn"
	if t.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": t.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(t.args)}, "tool_use"
	}
	usage := object{"input_tokens": t.tokens, "output_tokens": 1}
	message := object{
		"id":      "msg_" + id,
		"type":    "message",
		"role":    "assistant",
		"model":   "mock",
		"content": []object{},
		"usage":   usage,
	}
	return []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(t turn, id string) []object {
	item := object{
		"type":    "message",
		"id":      "msg_" + id,
		"role":    "assistant",
		"content": []object{{"type": "output_text", "text": closingWord}},
	}
	switch {
	case t.text != "":
		item = object{"type": "custom_tool_call", "call_id": id, "name": t.tool, "input": t.text}
	case t.tool != "":
		item = object{"type": "function_call", "call_id": id, "name": t.tool, "arguments": encode(t.args)}
	}
	usage := object{"input_tokens": t.tokens, "output_tokens": 1, "total_tokens": t.tokens + 1}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{
			"type":     "response.completed",
			"response": object{"id": id, "status": "completed", "output": []object{item}, "usage": usage},
		},
	}
}

func chatEvents(t turn, id string) []object {
	delta, reason := object{"role": "assistant", "content": closingWord}, "stop"
	if t.tool != "" {
		call := object{
			"index":    0,
			"id":       id,
			"type":     "function",
			"function": object{"name": t.tool, "arguments": encode(t.args)},
		}
		delta, reason = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{
			"id":      id,
			"object":  "chat.completion.chunk",
			"created": 1,
			"model":   "mock",
			"choices": []object{choice},
		}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": reason})
	last["usage"] = object{"prompt_tokens": t.tokens, "completion_tokens": 1, "total_tokens": t.tokens + 1}
	return []object{chunk(object{"index": 0, "delta": delta, "finish_reason": nil}), last}
}

func geminiEvents(t turn, _ string) []object {
	part := object{"text": closingWord}
	if t.tool != "" {
		part = object{"functionCall": object{"name": t.tool, "args": t.args}}
	}
	return []object{
		{
			"candidates": []object{
				{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"},
			},
			"usageMetadata": object{"promptTokenCount": t.tokens, "totalTokenCount": t.tokens + 1},
		},
	}
}
