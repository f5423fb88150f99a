import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ApiError, api } from "../../api/client";
import { type Json, type JsonObject, parseJson, stringifyJson } from "../../api/json";
import type { FlowNode } from "../../api/types";
import { flush } from "../../editor/saving";
import { useEditor } from "../../editor/store";
import { useSampleContext } from "./context";
import type { FormulaResult, Output, RuleResult, Sample, Where } from "./types";

const PAUSE_MS = 150;
const ASK_AGAIN_MS = 3000;

export function ask<Reply>(what: string, question: object, signal?: AbortSignal): Promise<Reply> {
  return api.post(`flows/${useEditor.getState().flowId}/preview/${what}/`, question, { signal });
}

/** Answers last only while the panel is open, since any earlier node may change once it is closed. */
function useAnswer<Reply>(what: string, questionJson: string | null, before?: () => Promise<unknown>) {
  return useQuery({
    queryKey: ["preview", what, questionJson],
    queryFn: async ({ signal }) => {
      await before?.();
      return ask<Reply>(what, parseJson<JsonObject>(questionJson ?? ""), signal);
    },
    enabled: questionJson !== null,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: ({ state: { error } }) => error instanceof ApiError && error.mayPass && ASK_AGAIN_MS,
    refetchOnWindowFocus: false,
    structuralSharing: false,
  });
}

/** The server reads earlier nodes from the saved draft. If saving fails, the editor says so itself. */
const save = () => flush().catch(() => null);

export function useSample(where: Where, whole: boolean) {
  const [question] = useDebouncedValue(stringifyJson({ ...where, whole }), PAUSE_MS);
  return useAnswer<Sample>("input", question, save);
}

export function useOutput(node: FlowNode, whole: boolean) {
  const { where } = useSampleContext();
  const question = where && stringifyJson({ ...where, node, whole });
  const [settled] = useDebouncedValue(question, PAUSE_MS);
  return useAnswer<Output>("output", settled ?? question);
}

function useLiveAnswer<Reply>(what: string, question: object | null): Reply | undefined {
  const { where } = useSampleContext();
  const json = where && question && stringifyJson({ ...where, ...question });
  const { data } = useAnswer<Reply>(what, json);
  return json ? data : undefined;
}

export function useFormulaResult(value: Json | undefined, asText: boolean) {
  return useLiveAnswer<FormulaResult>(
    "formula",
    stringifyJson(value).includes("{{") ? { value, asText } : null,
  );
}

export function useRuleResult(rule: JsonObject) {
  return useLiveAnswer<RuleResult>("rule", rule.left === undefined || rule.left === "" ? null : { rule });
}
