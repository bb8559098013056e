export * from "@/server/api/routes/config/records";
