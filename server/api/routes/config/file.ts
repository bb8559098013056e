export * from "@/server/api/routes/config/blocks";
