export * from "@/lib/access/token-lookup";
